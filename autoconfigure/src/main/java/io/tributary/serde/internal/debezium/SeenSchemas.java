package io.tributary.serde.internal.debezium;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/** The schemas of one topic's values. A schema is most of a record and the same in nearly all, so one that has been seen is only compared. */
final class SeenSchemas {

    /** Records of several tables, or from both sides of a change of columns, can take turns. */
    private static final int MOST = 8;

    private volatile List<Seen> seen = List.of();

    /** The schema that the record starts with, if that has been seen. */
    @Nullable
    Seen of(byte[] bytes) {
        for (Seen known : seen) {
            int start = known.head().length;
            if (bytes.length > start
                    && bytes[bytes.length - 1] == '}'
                    && Arrays.equals(bytes, 0, start, known.head(), 0, start)) {
                return known;
            }
        }
        return null;
    }

    /** Null for a record whose schema cannot be told by its first bytes. A map has no columns, as all its values share one schema. */
    @Nullable
    Seen learn(byte[] bytes, JsonNode schema) {
        byte[] head = schema.isObject()
                        && !ConnectSchema.field(schema, "after").has("values")
                        && bytes[bytes.length - 1] == '}'
                ? headOf(bytes)
                : new byte[0];
        if (head.length == 0) {
            return null;
        }
        Seen learned = new Seen(head, ConnectSchema.withoutPlainFields(schema));
        seen = Stream.concat(Stream.of(learned), seen.stream()).limit(MOST).toList();
        return learned;
    }

    /** All before the payload, or nothing unless the record has just a schema and then a payload. */
    private static byte[] headOf(byte[] bytes) {
        try (JsonParser parser = ConnectRecord.TREES.createParser(bytes)) {
            parser.nextToken();
            if (!"schema".equals(parser.nextName())) {
                return new byte[0];
            }
            parser.nextToken();
            parser.skipChildren();
            boolean isPayload = "payload".equals(parser.nextName()) && parser.nextToken() == JsonToken.START_OBJECT;
            long start = parser.currentTokenLocation().getByteOffset();
            parser.skipChildren();
            boolean isLast = parser.nextToken() == JsonToken.END_OBJECT;
            return Arrays.copyOf(
                    bytes, isPayload && isLast && start > 0 && bytes[(int) start] == '{' ? (int) start : 0);
        }
    }

    /**
     * A schema, with the bytes before its payload.
     *
     * @param columns the schemas of those columns of an envelope's row that have to be converted
     */
    record Seen(byte[] head, JsonNode schema, Map<String, JsonNode> columns) {

        Seen(byte[] head, JsonNode schema) {
            this(head, schema, new HashMap<>());
            ConnectSchema.field(schema, "after")
                    .path("fields")
                    .forEach(column -> columns.put(column.path("field").asString(""), column));
        }

        ConnectRecord parse(byte[] bytes) {
            try {
                return new ConnectRecord(
                        schema, ConnectRecord.TREES.readValue(bytes, head.length, bytes.length - head.length - 1));
            } catch (JacksonException moreThanAPayload) {
                return ConnectRecord.parse(bytes);
            }
        }
    }
}
