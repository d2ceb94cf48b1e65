package io.tributary.serde.internal.debezium;

import io.tributary.serde.internal.json.JsonSerde;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/** The usual record: an envelope with nothing but Debezium's own fields, and a new row in it. It is read in one pass, without a tree. */
final class PlainChange {

    private static final Set<String> WITH_A_ROW = Set.of("c", "u", "r");

    private PlainChange() {}

    /** The row, or null if the record is of any other kind or has any fault. */
    static @Nullable Object read(byte[] bytes, SeenSchemas.@Nullable Seen schema, JsonSerde json) {
        try (JsonParser envelope = schema == null
                ? json.parser(bytes, 0, bytes.length)
                : json.parser(bytes, schema.head().length, bytes.length - 1)) {
            return envelope.nextToken() == JsonToken.START_OBJECT
                    ? read(envelope, schema == null ? Map.of() : schema.columns(), json)
                    : null;
        } catch (JacksonException malformed) {
            return null;
        }
    }

    private static @Nullable Object read(JsonParser envelope, Map<String, JsonNode> schemas, JsonSerde json) {
        Object row = null;
        boolean hasRow = false;
        for (String name = envelope.nextName(); name != null; name = envelope.nextName()) {
            JsonToken value = envelope.nextToken();
            if (name.equals("after")) {
                RowParser columns = new RowParser(envelope, schemas);
                row = value == JsonToken.START_OBJECT ? json.attempt(columns) : null;
                if (row == null || !columns.hasEnded()) {
                    return null;
                }
            } else if (ConnectRecord.ENVELOPE.contains(name)) {
                if (name.equals("op")) {
                    hasRow = WITH_A_ROW.contains(envelope.getString());
                }
                envelope.skipChildren();
            } else {
                return null;
            }
        }
        return hasRow && envelope.nextToken() == null ? row : null;
    }
}
