package io.tributary.serde.internal.debezium;

import static java.util.Objects.requireNonNull;

import io.tributary.serde.internal.json.WatchingParser;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.SerializableString;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Shows the columns of one row as a tree of {@link ConnectRecord} would have them. Only a value that may need converting becomes a tree. */
final class RowParser extends WatchingParser {

    private final JsonParser source;
    private final Map<String, JsonNode> schemas;

    private String column = "";
    private boolean atName;
    private boolean isUnread;
    private boolean ended;

    /** The parser is at the row's start. The schemas are those of the columns that have to be converted. */
    RowParser(JsonParser source, Map<String, JsonNode> schemas) {
        super(source, source.objectReadContext());
        this.source = source;
        this.schemas = schemas;
    }

    boolean hasEnded() {
        return ended;
    }

    @Override
    protected void valueIsUnread() {
        isUnread = true;
    }

    @Override
    public @Nullable JsonToken nextToken() {
        return nextToken(null);
    }

    @Override
    protected @Nullable JsonToken nextToken(@Nullable SerializableString expected) {
        if (isInTree()) {
            JsonToken token = delegate.nextToken();
            if (token != null) {
                return token;
            }
            delegate = source;
        }
        if (ended) {
            return null;
        }
        JsonToken token = advance(source, expected);
        if (atName) {
            atName = false;
            return standsAsItIs(requireNonNull(token)) ? token : convert();
        }
        ended = token != JsonToken.PROPERTY_NAME;
        atName = !ended;
        isUnread = false;
        column = ended ? "" : source.currentName();
        return token;
    }

    @Override
    public JsonParser skipChildren() {
        ended |= source.hasToken(JsonToken.START_OBJECT);
        delegate.skipChildren();
        return this;
    }

    @Override
    public String currentName() {
        String name = delegate.currentName();
        return name == null ? column : name;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isInTree() {
        return delegate != source;
    }

    /** A tree spells a fraction in its own way. */
    private boolean standsAsItIs(JsonToken value) {
        return value.isScalarValue()
                && (isUnread
                        || (value != JsonToken.VALUE_NUMBER_FLOAT
                                && !schemas.containsKey(column)
                                && !(value == JsonToken.VALUE_STRING && LeftOut.isPlaceholder(source.getString()))));
    }

    private JsonToken convert() {
        JsonNode value = LeftOut.marked(column, ConnectRecord.tree(source));
        delegate = ConnectSchema.convert(schemas.getOrDefault(column, MissingNode.getInstance()), value, column)
                .traverse(source.objectReadContext());
        return delegate.nextToken();
    }
}
