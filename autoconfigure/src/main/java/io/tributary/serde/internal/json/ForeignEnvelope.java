package io.tributary.serde.internal.json;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What another tool than Debezium puts around a captured row. Read as that row, it would give nulls.
 *
 * @param row the field that holds the row
 * @param marks the other fields that it always has. A column may have the name of one of them.
 */
record ForeignEnvelope(String tool, String row, List<String> marks) {

    private static final List<ForeignEnvelope> ALL = List.of(
            new ForeignEnvelope("Maxwell or Canal", "data", List.of("database", "table", "type", "ts")),
            new ForeignEnvelope("GoldenGate", "after", List.of("table", "op_type", "op_ts", "pos")),
            new ForeignEnvelope("GoldenGate", "before", List.of("table", "op_type", "op_ts", "pos")));

    /** A type that reads the field {@code table}, or several of the marks, is taken to be meant for the envelope. */
    static @Nullable ForeignEnvelope of(List<String> unread, Predicate<String> isRead) {
        return !unread.contains("table")
                ? null
                : ALL.stream()
                        .filter(one -> unread.contains(one.row)
                                && one.marks.stream().filter(isRead).count() < 2
                                && one.marks.stream().allMatch(isRead.or(unread::contains)))
                        .findFirst()
                        .orElse(null);
    }
}
