package io.tributary.serde.internal.debezium;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** The numbers and texts that stand for PostgreSQL's {@code infinity} in a timestamp or a date. They come from its JDBC driver. */
final class Infinity {

    private static final JsonNode POSITIVE = StringNode.valueOf("infinity");
    private static final JsonNode NEGATIVE = StringNode.valueOf("-infinity");
    private static final long LAST = 9_223_372_036_825_200_000L;
    private static final long FIRST = -9_223_372_036_832_400_000L;
    private static final Map<String, JsonNode> FORMS = Map.of(
            String.valueOf(LAST),
            POSITIVE,
            String.valueOf(FIRST),
            NEGATIVE,
            Instant.EPOCH.plus(LAST, ChronoUnit.MICROS).toString(),
            POSITIVE,
            Instant.EPOCH.plus(FIRST, ChronoUnit.MICROS).toString(),
            NEGATIVE);

    /** PostgreSQL has no date beyond the year 5874897. */
    private static final Pattern BEYOND = Pattern.compile("[+-]([0-9]{8,}|587[5-9][0-9]{3})-");

    private Infinity() {}

    /** The word for the value if it has one, and otherwise the value. */
    static JsonNode named(JsonNode value) {
        String text = value.isValueNode() ? value.asString() : "";
        boolean isBeyond = (text.startsWith("+") || text.startsWith("-"))
                && BEYOND.matcher(text).lookingAt();
        return isBeyond ? (text.startsWith("+") ? POSITIVE : NEGATIVE) : FORMS.getOrDefault(text, value);
    }
}
