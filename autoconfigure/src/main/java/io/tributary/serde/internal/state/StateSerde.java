package io.tributary.serde.internal.state;

import io.tributary.internal.Text;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.serde.internal.json.JsonSerde;
import java.util.function.Function;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.json.JsonMapper;

/**
 * JSON for values that Tributary stores and reads back. Each value is read back as it is written and compared with the
 * original. One that plain JSON would change is stored field by field with its classes, and refused if that fails too.
 */
public final class StateSerde implements Serde<Object> {

    private final ResolvableType type;
    private final JsonSerde plain;
    private final TypedJson typed;

    public StateSerde(JsonMapper mapper, ResolvableType type, TopicWarnings warnings) {
        this.type = type;
        this.plain = new JsonSerde(mapper, type, warnings);
        this.typed = new TypedJson(type);
    }

    /** Whether a stored value is the plain JSON that a topic would get. */
    public static boolean isPlain(byte[] stored) {
        return !TypedJson.wrote(stored);
    }

    @Override
    public Serializer<Object> serializer() {
        return (topic, value) -> value == null ? null : write(value);
    }

    @Override
    public Deserializer<Object> deserializer() {
        return (topic, bytes) -> bytes == null ? null : read(bytes);
    }

    private @Nullable Object read(byte[] stored) {
        return isPlain(stored) ? plain.read(stored) : typed.read(stored);
    }

    private byte[] write(Object value) {
        Trial first = trial(value, plain::write);
        if (first.difference(value, true) == null) {
            return first.bytes();
        }
        Trial second = trial(value, typed::write);
        if (second.difference(value, true) == null) {
            return second.bytes();
        }
        String difference = first.difference(value, false);
        if (difference == null || second.difference(value, false) == null) {
            return difference == null ? first.bytes() : second.bytes();
        }
        throw new SerializationException("A " + type + " would not come back from its store as it is: " + difference
                + ". Use a record, give the class a constructor without arguments, or declare a Serde bean for it");
    }

    private Trial trial(Object value, Function<Object, byte[]> writer) {
        try {
            byte[] bytes = writer.apply(value);
            return new Trial(bytes, read(bytes), null);
        } catch (RuntimeException ex) {
            return new Trial(new byte[0], null, Text.cause(ex));
        }
    }

    private record Trial(
            byte[] bytes, @Nullable Object copy, @Nullable String failure) {

        @Nullable
        String difference(Object original, boolean exactly) {
            return failure != null ? failure : new ValueComparison(exactly).difference(original, copy);
        }
    }
}
