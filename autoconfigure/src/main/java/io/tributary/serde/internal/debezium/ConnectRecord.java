package io.tributary.serde.internal.debezium;

import io.tributary.internal.Text;
import java.util.Locale;
import java.util.Set;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A key or value from Kafka Connect's {@code JsonConverter}.
 *
 * @param schema missing if the converter writes none
 */
record ConnectRecord(JsonNode schema, JsonNode payload) {

    static final ObjectReader TREES = JsonMapper.builder()
            .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build()
            .readerFor(JsonNode.class);
    private static final ObjectReader VALUES = TREES.without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    static final Set<String> ENVELOPE =
            Set.of("before", "after", "source", "op", "ts_ms", "ts_us", "ts_ns", "transaction");
    private static final String DELETED = "__deleted";

    static ConnectRecord parse(byte[] bytes) {
        JsonNode root = TREES.readValue(bytes);
        JsonNode schema = root.path("schema");
        boolean isWrapped = root.size() == 2 && root.has("payload") && (schema.isNull() || schema.has("type"));
        return isWrapped
                ? new ConnectRecord(schema, root.get("payload"))
                : new ConnectRecord(MissingNode.getInstance(), root);
    }

    static JsonNode tree(String json) {
        return TREES.readValue(json);
    }

    /** The value that the parser is at, with its decimals as they are written. */
    static JsonNode tree(JsonParser parser) {
        return VALUES.readValue(parser);
    }

    /** The whole payload, with the values that the schema describes in plain form. */
    JsonNode converted() {
        return ConnectSchema.convert(schema, payload, "");
    }

    boolean isTruncate() {
        return isEnvelope() && operation().equals("t");
    }

    /** MongoDB looks a document up after its update, and finds none if it has been deleted by then. */
    boolean lacksDocument() {
        return isEnvelope()
                && operation().equals("u")
                && !payload.hasNonNull("after")
                && (payload.has("updateDescription")
                        || payload.at("/source/connector").asString("").equals("mongodb"));
    }

    /**
     * The row as it now is, or null if there is none. MongoDB's documents and an outbox's payloads are text.
     *
     * @param marksLeftOut whether to put a {@link LeftOut} in place of each placeholder
     */
    @Nullable
    JsonNode row(boolean marksLeftOut) {
        boolean isEnvelope = isEnvelope();
        JsonNode mark = !isEnvelope && payload instanceof ObjectNode flattened ? flattened.remove(DELETED) : null;
        if (isEnvelope
                ? operation().equals("d") || operation().equals("t")
                : payload.isNull() || (mark != null && mark.asString("").equalsIgnoreCase("true"))) {
            return null;
        }
        JsonNode row = isEnvelope ? payload.path("after") : payload;
        if (isEnvelope && !row.isObject() && !row.stringValue("").startsWith("{")) {
            throw new SerializationException(
                    "Found a change event with op \"" + Text.line(operation()) + "\", but no row in its field 'after'");
        }
        if (marksLeftOut) {
            LeftOut.mark(row);
        }
        return ConnectSchema.convert(isEnvelope ? ConnectSchema.field(schema, "after") : schema, row, "");
    }

    /** A flattened row may have a column named op too, but then hardly Debezium's source block or only its fields. */
    boolean isEnvelope() {
        return payload.path("op").isString()
                && (payload.path("source").has("connector")
                        || schema.path("name").asString("").endsWith(".Envelope")
                        || ((payload.has("after")
                                        || payload.has("before")
                                        || payload.path("source").isObject())
                                && ENVELOPE.containsAll(payload.propertyNames())));
    }

    private String operation() {
        return payload.path("op").asString().toLowerCase(Locale.ROOT);
    }
}
