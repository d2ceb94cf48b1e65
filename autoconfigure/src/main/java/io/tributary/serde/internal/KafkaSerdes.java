package io.tributary.serde.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.Types;
import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.format.TopicWarnings;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Kafka's own serdes, and the signs that a topic was written with others. */
final class KafkaSerdes {

    private static final Set<Class<?>> RAW = Set.of(byte[].class, Bytes.class, ByteBuffer.class);
    private static final Set<Class<?>> TEXT = Set.of(String.class, UUID.class);
    private static final Set<Class<?>> NUMBERS =
            Set.of(Short.class, Integer.class, Long.class, Float.class, Double.class);

    private static final byte[] STRUCT = "Struct{".getBytes(UTF_8);

    private KafkaSerdes() {}

    static boolean isRaw(Class<?> type) {
        return RAW.contains(type);
    }

    static boolean has(Class<?> type) {
        return RAW.contains(type) || TEXT.contains(type) || NUMBERS.contains(type);
    }

    /** Four digits are also a valid binary integer, so a number that looks like text is read, with a warning. */
    static Serde<Object> watching(SerdeRequest request) {
        Serde<Object> serde = Types.checked(Serdes.serdeFrom(request.type().toClass()));
        if (!NUMBERS.contains(request.type().toClass())) {
            return serde;
        }
        Deserializer<Object> binary = serde.deserializer();
        return Serdes.serdeFrom(serde.serializer(), (topic, bytes) -> {
            String hint = bytes == null ? null : warnIfText(request, bytes);
            try {
                return binary.deserialize(topic, bytes);
            } catch (SerializationException ex) {
                throw hint == null ? ex : new SerializationException("The topic " + hint);
            }
        });
    }

    /** Warns, and says what the topic has and what to do, if the bytes look like JSON text; otherwise null. */
    static @Nullable String warnIfText(SerdeRequest request, byte[] bytes) {
        Class<?> type = request.type().toClass();
        boolean isNumber = NUMBERS.contains(type);
        if (!RAW.contains(type)
                && bytes.length > STRUCT.length
                && Arrays.equals(bytes, 0, STRUCT.length, STRUCT, 0, STRUCT.length)) {
            String hint = "has " + (request.key() ? "keys" : "values")
                    + " from Kafka Connect's StringConverter, such as Struct{id=1}. Give the connector a JsonConverter, and set "
                    + request.warnings().setting("format") + " to debezium";
            request.warnings().add(TopicWarnings.Reason.LOOKS_LIKE_TEXT, () -> hint);
            return hint;
        }
        if (RAW.contains(type) || !(isJson(bytes) || (isNumber && isDigits(bytes)))) {
            return null;
        }
        String hint = "has " + (request.key() ? "keys" : "values") + " that look like " + (isNumber ? "text" : "JSON")
                + ", but they are read as " + (isNumber ? "binary " : "plain ") + type.getSimpleName() + ". If so, set "
                + request.warnings().setting("format") + " to json or debezium";
        request.warnings().add(TopicWarnings.Reason.LOOKS_LIKE_TEXT, () -> hint);
        return hint;
    }

    private static boolean isJson(byte[] bytes) {
        int last = bytes.length - 1;
        return last > 0 && ((bytes[0] == '"' && bytes[last] == '"') || (bytes[0] == '{' && bytes[last] == '}'));
    }

    private static boolean isDigits(byte[] bytes) {
        for (byte one : bytes) {
            if ((one < '0' || one > '9') && one != '-' && one != '.') {
                return false;
            }
        }
        return bytes.length > 0;
    }
}
