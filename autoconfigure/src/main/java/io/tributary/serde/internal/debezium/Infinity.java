package io.tributary.serde.internal.debezium;

import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** The numbers and texts that stand for PostgreSQL's {@code infinity} in a timestamp or a date. They come from its JDBC driver. */
final class Infinity {

    private static final JsonNode POSITIVE = StringNode.valueOf("infinity");
    private static final JsonNode NEGATIVE = StringNode.valueOf("-infinity");
    private static final Map<String, JsonNode> FORMS = Map.of(
            "9223372036825200000",
            POSITIVE,
            "-9223372036832400000",
            NEGATIVE,
            String.valueOf(Long.MAX_VALUE),
            POSITIVE,
            String.valueOf(Long.MIN_VALUE),
            NEGATIVE);

    /** The years of those numbers as milliseconds, microseconds or days. */
    private static final Pattern BEYOND = Pattern.compile("([+-]([0-9]{9}|5877611)|\\+294247|-290308)-");

    private Infinity() {}

    /** The word for the value if it has one, and otherwise the value. */
    static JsonNode named(JsonNode value) {
        String text = value.isValueNode() ? value.asString() : "";
        boolean isBeyond = (text.startsWith("+") || text.startsWith("-"))
                && BEYOND.matcher(text).lookingAt();
        return isBeyond ? (text.startsWith("+") ? POSITIVE : NEGATIVE) : FORMS.getOrDefault(text, value);
    }
}
