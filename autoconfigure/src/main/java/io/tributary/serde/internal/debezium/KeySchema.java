package io.tributary.serde.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** A key as Connect has written it: the schema, if there is one, and then the values of the columns. */
public record KeySchema(String schema, byte[] start) {

    private static final byte[] WRAPPED = "{\"schema\":".getBytes(UTF_8);
    private static final String PAYLOAD = ",\"payload\":";

    /** For a schema as {@link #schema()} gives it, which is empty for keys that have none. */
    public static KeySchema named(String schema) {
        return new KeySchema(
                schema, (schema.isEmpty() ? "" : new String(WRAPPED, UTF_8) + schema + PAYLOAD).getBytes(UTF_8));
    }

    public static KeySchema of(byte[] key) {
        // Within a string, each quote would have a backslash before it.
        String text = startsWith(key, WRAPPED) ? new String(key, UTF_8) : "";
        int end = text.indexOf("}" + PAYLOAD);
        return named(end < 0 ? "" : text.substring(WRAPPED.length, end + 1));
    }

    public boolean describes(byte[] key) {
        return schema.isEmpty() ? !startsWith(key, WRAPPED) || of(key).schema.isEmpty() : startsWith(key, start);
    }

    /** Whether both can be of one table. A topic may have the rows of several, which their names tell apart. */
    public boolean mayShareRowsWith(KeySchema other) {
        return schema.isEmpty()
                || other.schema.isEmpty()
                || ConnectRecord.tree(schema)
                        .path("name")
                        .equals(ConnectRecord.tree(other.schema).path("name"));
    }

    /** Whether equal keys have equal payloads under both, as when a column has got a default or a wider whole number. */
    public boolean hasValuesOf(KeySchema other) {
        return !schema.isEmpty() && !other.schema.isEmpty() && columns().equals(other.columns());
    }

    /** The key, which the other schema describes, as it would be written under this one. */
    public byte[] respell(byte[] key, KeySchema other) {
        int length = key.length - other.start.length;
        return ByteBuffer.allocate(start.length + length)
                .put(start)
                .put(key, other.start.length, length)
                .array();
    }

    private List<List<String>> columns() {
        return ConnectRecord.tree(schema)
                .path("fields")
                .valueStream()
                .map(field -> List.of(
                        field.path("field").toString(),
                        field.path("type").asString("").replaceFirst("^int\\d+$", "int"),
                        field.path("name").toString(),
                        field.at("/parameters/scale").toString()))
                .toList();
    }

    private static boolean startsWith(byte[] bytes, byte[] start) {
        return bytes.length >= start.length && Arrays.equals(bytes, 0, start.length, start, 0, start.length);
    }
}
