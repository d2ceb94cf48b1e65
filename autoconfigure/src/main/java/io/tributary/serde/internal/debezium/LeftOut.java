package io.tributary.serde.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.serde.internal.json.NoValue;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.SerializationException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.POJONode;

/** Stands for a large column that PostgreSQL has left out of an update. A type that reads the column is refused, and any other never sees it. */
final class LeftOut implements NoValue {

    static final String REFUSAL =
            "Found Debezium's placeholder for a large column that an update did not change, but expected its value. Give the table REPLICA IDENTITY FULL";

    private static final String TEXT = "__debezium_unavailable_value";
    private static final byte[] BYTES = TEXT.getBytes(UTF_8);
    private static final Set<String> SPELLINGS = Set.of(
            TEXT,
            Base64.getEncoder().encodeToString(BYTES),
            HexFormat.of().formatHex(BYTES),
            UUID.nameUUIDFromBytes(BYTES).toString(),
            "{\"" + TEXT + "\":\"" + TEXT + "\"}");

    private final String column;

    private LeftOut(String column) {
        this.column = column;
    }

    /** Replaces the placeholders among the row's columns, also in those that a transformation has nested. */
    static void mark(JsonNode row) {
        for (Map.Entry<String, JsonNode> column : row.properties()) {
            column.setValue(marked(column.getKey(), column.getValue()));
        }
    }

    /** The same for the value of one column. */
    static JsonNode marked(String column, JsonNode value) {
        if (isPlaceholder(value)) {
            return new POJONode(new LeftOut(column));
        }
        mark(value);
        return value;
    }

    static boolean isPlaceholder(String text) {
        return SPELLINGS.contains(text);
    }

    /** For a key, and for types that take every column with no deserializer for it. */
    static void requireNone(String name, JsonNode value) {
        if (value instanceof POJONode || isPlaceholder(value)) {
            throw refusal(name);
        }
        value.forEachEntry(LeftOut::requireNone);
    }

    @Override
    public String refusal() {
        return REFUSAL;
    }

    /** An application's own deserializer would take this for the column's text. */
    @Override
    @SuppressWarnings("DoNotCallSuggester")
    public String toString() {
        throw refusal(column);
    }

    private static SerializationException refusal(String column) {
        return new SerializationException("Field '" + column + "': " + REFUSAL);
    }

    private static boolean isPlaceholder(JsonNode value) {
        if (value.isArray()) {
            return value.size() == 1
                    ? isPlaceholder(value.get(0))
                    : value.size() == BYTES.length
                            && IntStream.range(0, BYTES.length).allMatch(at -> isByte(value, at));
        }
        return value.isObject()
                ? value.size() == 1 && value.has(TEXT)
                : value.isString() && isPlaceholder(value.stringValue());
    }

    /** An array of numbers has one for each byte. Decimals are spelled in several ways, but in each of them the same elements repeat. */
    private static boolean isByte(JsonNode array, int at) {
        JsonNode element = array.get(at);
        return element.isNumber()
                ? element.doubleValue() == BYTES[at]
                : IntStream.range(0, at)
                        .allMatch(other -> element.equals(array.get(other)) == (BYTES[at] == BYTES[other]));
    }
}
