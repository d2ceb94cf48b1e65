package io.tributary.serde.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.Text;
import io.tributary.serde.internal.format.Format;
import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.json.JsonMappers;
import io.tributary.serde.internal.json.JsonSerde;
import io.tributary.serde.internal.json.JsonTextFormat;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import tools.jackson.databind.JsonNode;

/** {@code format: debezium}: Kafka Connect's JSON, with or without its schema, enveloped or flattened. */
public final class DebeziumFormat implements Format {

    private static final JsonMappers.Dialect DIALECT = new JsonMappers.Dialect(
            "give the connector time.precision.mode=isostring or its converter schemas.enable=true",
            new ConnectValues());

    private final JsonMappers mappers;

    public DebeziumFormat(JsonMappers mappers) {
        this.mappers = mappers;
    }

    @Override
    public String name() {
        return "debezium";
    }

    @Override
    public Serde<Object> serde(SerdeRequest request) {
        JsonSerde json = new JsonSerde(mappers.forRequest(request, DIALECT), request);
        return Serdes.serdeFrom(
                (topic, value) -> {
                    throw new SerializationException(
                            "The topic '" + topic + "' has format debezium, which is only for reading");
                },
                (topic, bytes) -> bytes == null
                        ? null
                        : request.key()
                                ? readKey(bytes, json, request.type().toClass())
                                : readValue(bytes, json, request));
    }

    @Override
    public boolean isWritable() {
        return false;
    }

    @Override
    public boolean isTruncate(byte[] value) {
        try {
            return ConnectRecord.parse(value).isTruncate();
        } catch (RuntimeException notAnEvent) {
            return false;
        }
    }

    private static @Nullable Object readKey(byte[] bytes, JsonSerde json, Class<?> type) {
        boolean isScalar = BeanUtils.isSimpleValueType(type);
        if (isScalar && !new String(bytes, UTF_8).matches("(?s)\uFEFF?\\s*\\{.*")) {
            Object bare = JsonTextFormat.readScalar(json, type, bytes); // as Connect's StringConverter writes it
            ConnectValues.requireAvailable("key", String.valueOf(bare));
            return bare;
        }
        json.rejectFrame(bytes);
        JsonNode key = ConnectRecord.parse(bytes).converted();
        if (isScalar && key.isObject() && key.size() != 1) {
            throw new SerializationException(
                    "Found a key with the fields " + Text.line(key.propertyNames()) + ", but expected one "
                            + type.getSimpleName() + ". Declare a record with these fields as the key type");
        }
        return json.read(isScalar && key.isObject() ? key.values().iterator().next() : key);
    }

    private static @Nullable Object readValue(byte[] bytes, JsonSerde json, SerdeRequest request) {
        json.rejectFrame(bytes);
        ConnectRecord record = ConnectRecord.parse(bytes);
        if (record.isTruncate()) {
            request.warnings().truncated();
        }
        JsonNode row = record.row();
        if (row == null) {
            return null;
        }
        Class<?> type = request.type().toClass();
        boolean asText = CharSequence.class.isAssignableFrom(type) && row.isContainer();
        if (asText || JsonNode.class.isAssignableFrom(type)) {
            ConnectValues.requireAvailable(row); // these types take every field without a deserializer for it
        }
        return asText ? row.toString() : json.read(row);
    }
}
