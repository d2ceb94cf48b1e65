package io.tributary.serde.internal.debezium;

import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** The numbers and texts that stand for PostgreSQL's {@code infinity} in a timestamp or a date. They come from its JDBC driver. */
final class Infinity {

    private static final JsonNode POSITIVE = StringNode.valueOf("infinity");
    private static final JsonNode NEGATIVE = StringNode.valueOf("-infinity");
    private static final Map<String, JsonNode> FORMS = Map.of(
            "9223372036825200000", POSITIVE,
            "-9223372036832400000", NEGATIVE);

    private Infinity() {}

    /** The word for the value if it has one, and otherwise the value. */
    static JsonNode named(JsonNode value) {
        return value.isValueNode() ? FORMS.getOrDefault(value.asString(), value) : value;
    }
}
