package io.tributary.serde.internal.debezium;

import io.tributary.internal.Types;
import java.time.DateTimeException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.jsontype.TypeDeserializer;
import tools.jackson.databind.util.NameTransformer;

/** Reads a value as its {@link Declared} type. Within a document, values are what they look like, but for MongoDB's extended JSON. */
final class Column extends DelegatingDeserializer {

    /** The attribute that is set while a JSON column, an outbox payload or a MongoDB document is read. */
    static final Object IN_DOCUMENT = new Object();

    private final Declared declared;

    Column(ValueDeserializer<?> standard, Declared declared) {
        super(standard);
        this.declared = declared;
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
        return new Column(standard, declared);
    }

    @Override
    public ValueDeserializer<Object> unwrappingDeserializer(DeserializationContext context, NameTransformer names) {
        return Types.checked(_delegatee.unwrappingDeserializer(context, names));
    }

    @Override
    public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
        return read(parser, context, from -> super.deserialize(from, context));
    }

    @Override
    public @Nullable Object deserializeWithType(
            JsonParser parser, DeserializationContext context, TypeDeserializer types) {
        return read(parser, context, from -> super.deserializeWithType(from, context, types));
    }

    private @Nullable Object read(
            JsonParser parser, DeserializationContext context, Function<JsonParser, @Nullable Object> standard) {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.VALUE_EMBEDDED_OBJECT && parser.getEmbeddedObject() instanceof LeftOut) {
            return context.reportInputMismatch(this, LeftOut.REFUSAL);
        }
        boolean isExtended = token == JsonToken.START_OBJECT && declared.isScalar();
        if (!isExtended
                && (!declared.mayConvert(token)
                        || (context.getAttribute(IN_DOCUMENT) != null && !isAlsoInDocuments()))) {
            return standard.apply(parser);
        }
        JsonNode value = ConnectRecord.tree(parser);
        JsonNode converted = convert(value, context);
        if (converted.isNull()) {
            return getNullValue(context);
        }
        Object outer = context.getAttribute(IN_DOCUMENT);
        context.setAttribute(IN_DOCUMENT, true);
        try (JsonParser tokens = converted.traverse(context)) {
            tokens.nextToken();
            return standard.apply(tokens);
        } finally {
            context.setAttribute(IN_DOCUMENT, outer);
        }
    }

    private boolean isAlsoInDocuments() {
        return declared == Declared.UUID || declared == Declared.INTERVAL;
    }

    private JsonNode convert(JsonNode value, DeserializationContext context) {
        try {
            return declared.fromColumn(
                    ExtendedJson.plain(value), ClassUtils.resolvePrimitiveIfNecessary(handledType()));
        } catch (JacksonException | IllegalArgumentException | ArithmeticException | DateTimeException ex) {
            return context.reportInputMismatch(
                    this,
                    "Found %s, but expected %s: %s",
                    StringUtils.truncate(value.toString()),
                    handledType().getSimpleName(),
                    ex instanceof JacksonException json ? json.getOriginalMessage() : ex.getMessage());
        }
    }
}
