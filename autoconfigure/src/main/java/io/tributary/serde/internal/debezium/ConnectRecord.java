package io.tributary.serde.internal.debezium;

import io.tributary.internal.Text;
import java.util.Locale;
import java.util.Set;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;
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

    private static final ObjectReader TREES = JsonMapper.builder()
            .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build()
            .readerFor(JsonNode.class);
    private static final Set<String> ENVELOPE =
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

    /** The whole payload, with the values that the schema describes in plain form. */
    JsonNode converted() {
        return ConnectSchema.convert(schema, payload, "");
    }

    boolean isTruncate() {
        return isEnvelope() && operation().equals("t");
    }

    /** The row as it now is, or null if there is none. */
    @Nullable
    JsonNode row() {
        if (!isEnvelope()) {
            JsonNode mark = payload instanceof ObjectNode flattened ? flattened.remove(DELETED) : null;
            return payload.isNull() || (mark != null && mark.asString("").equalsIgnoreCase("true"))
                    ? null
                    : converted();
        }
        if (operation().equals("d") || operation().equals("t")) {
            return null;
        }
        JsonNode after = payload.path("after");
        if (after.isString()) { // the MongoDB connector writes a document as text
            after = TREES.readValue(after.asString());
        }
        if (!after.isObject()) {
            throw new SerializationException(
                    "Found a change event with op \"" + Text.line(operation()) + "\", but no row in its field 'after'");
        }
        return ConnectSchema.convert(ConnectSchema.field(schema, "after"), after, "");
    }

    /** A flattened row may have a column named op too, but then hardly Debezium's source block or only its fields. */
    private boolean isEnvelope() {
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
