package io.tributary.serde.internal.json;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Shows Jackson one object with its inexact names replaced by the exact ones. An object whose names are all exact
 * streams through. At the first inexact one the rest of the object is buffered, since an exact name may yet follow.
 * A reader that can start again may spare that with a {@link Guess}.
 */
final class FieldMatchingParser extends WatchingParser {

    /** An inner object is buffered again within each outer one, so deep nesting could multiply a record's size. */
    private static final int MAX_BUFFERED_TOKENS = 5_000_000;

    private final KnownFields fields;
    private final DeserializationContext context;
    private final BitSet given = new BitSet();
    private List<String> unknown = List.of();
    private @Nullable Map<String, String> renamed;
    /** The fields that inexact names have been taken for, and the field's name if the present name is one of those. */
    private @Nullable BitSet guessed;

    private @Nullable String guess;
    private FieldName last;
    private boolean atDeleteMark;
    private boolean atField;

    /** How far inside this object's values the parser is; -1 once the object has ended. */
    private int depth;

    private FieldMatchingParser(JsonParser parser, KnownFields fields, DeserializationContext context) {
        super(parser, context);
        this.fields = fields;
        this.context = context;
        this.last = fields.start();
    }

    /** The parser is at the object's start or, after a type id, further into it. */
    static @Nullable Object read(
            ValueDeserializer<?> bean, KnownFields fields, JsonParser parser, DeserializationContext context) {
        if (!parser.hasToken(JsonToken.START_OBJECT)) {
            FieldMatchingParser matching = new FieldMatchingParser(parser, fields, context);
            matching.note(parser.currentToken());
            return matching.into(bean);
        }
        if (parser instanceof FieldMatchingParser outer) {
            // The outer object has no interest in this one's tokens, so they need not pass through its parser too.
            outer.depth--;
            return new FieldMatchingParser(outer.delegate, fields, context).into(bean);
        }
        return new FieldMatchingParser(parser, fields, context).into(bean);
    }

    /** A failure may be that of a value which the field would not have got. */
    private @Nullable Object into(ValueDeserializer<?> bean) {
        try {
            return bean.deserialize(this, context);
        } catch (RuntimeException ex) {
            if (guessed != null) {
                throw new Guess();
            }
            throw ex;
        }
    }

    @Override
    public @Nullable JsonToken nextToken() {
        FieldName expected = last.next;
        JsonToken token = advance(delegate, expected == null || depth != 0 ? null : expected.spelling);
        note(token);
        return token;
    }

    @Override
    public JsonParser skipChildren() {
        JsonToken token = delegate.currentToken();
        if (token != null && token.isStructStart()) {
            delegate.skipChildren();
            depth--;
        }
        return this;
    }

    @Override
    public String currentName() {
        String name = delegate.currentName();
        if (depth > 0) {
            return name;
        }
        return guess != null && depth == 0 ? guess : renamed == null ? name : renamed.getOrDefault(name, name);
    }

    private void note(@Nullable JsonToken token) {
        if (token == JsonToken.PROPERTY_NAME) {
            atDeleteMark = false;
            if (depth == 0) {
                noteName();
            }
        } else if (token == JsonToken.START_OBJECT || token == JsonToken.START_ARRAY) {
            depth++;
        } else if ((token == JsonToken.END_OBJECT || token == JsonToken.END_ARRAY) && depth-- == 0) {
            fields.check(given, unknown, context);
        } else if (token == JsonToken.VALUE_EMBEDDED_OBJECT
                && depth == 0
                && atField
                && delegate.getEmbeddedObject() instanceof NoValue missing) {
            context.reportInputMismatch(Object.class, "Field '%s': %s", currentName(), missing.refusal());
        } else if (atDeleteMark) {
            atDeleteMark = false;
            fields.checkDeleteMark(delegate.getString(), context);
        }
    }

    private void noteName() {
        guess = null;
        String name = currentName();
        last = fields.after(last, name);
        int number = last.number;
        atField = number >= 0;
        if (number >= 0) {
            if (guessed != null && guessed.get(number)) {
                throw new Guess();
            }
            given.set(number);
            return;
        }
        List<Integer> resembled = renamed == null ? last.resembled : List.of();
        if (resembled.isEmpty()) {
            unknown = unknown.isEmpty() ? new ArrayList<>() : unknown;
            unknown.add(name);
            atDeleteMark = name.equals(KnownFields.DELETE_MARK);
            if (delegate instanceof WatchingParser source && fields.dropsUnknown()) {
                source.valueIsUnread();
            }
        } else if (context.getAttribute(Guess.class) != null) {
            guess(resembled);
        } else {
            renamed = fields.resolve(bufferTheRest(), given, context);
            noteName();
        }
    }

    private void guess(List<Integer> resembled) {
        int number = resembled.get(0);
        if (resembled.size() > 1 || given.get(number)) {
            throw new Guess();
        }
        guessed = guessed != null ? guessed : new BitSet();
        guessed.set(number);
        given.set(number);
        guess = fields.nameOf(number);
        atField = true;
    }

    /** Goes on from a buffer, at the same name, and returns the names from that one to the object's end. */
    private List<String> bufferTheRest() {
        List<String> names = new ArrayList<>();
        int tokens = context.getAttribute(FieldMatchingParser.class) instanceof Integer before ? before : 0;
        TokenBuffer buffer = context.bufferForInputBuffering(delegate);
        buffer.writeStartObject();
        int level = 0;
        for (JsonToken token = delegate.currentToken(); ; token = delegate.nextToken()) {
            if (token == JsonToken.PROPERTY_NAME && level == 0) {
                names.add(delegate.currentName());
            }
            if (++tokens > MAX_BUFFERED_TOKENS) {
                context.reportInputMismatch(
                        Object.class, "The record is too large and deeply nested for names that are not exact");
            }
            buffer.copyCurrentEvent(delegate);
            level += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            if (level < 0) {
                break;
            }
        }
        context.setAttribute(FieldMatchingParser.class, tokens);
        delegate = buffer.asParserOnFirstToken(context);
        delegate.nextToken();
        return names;
    }
}
