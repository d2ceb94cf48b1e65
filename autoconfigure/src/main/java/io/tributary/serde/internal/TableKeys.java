package io.tributary.serde.internal;

import io.tributary.serde.internal.debezium.DebeziumFormat;
import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.json.CanonicalJson;
import java.lang.reflect.Field;
import java.sql.Timestamp;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;

/** The keys of a table as one type. Two keys are the same if they decode to equal values, and then have one canonical form. */
public final class TableKeys {

    private final SerdeRequest request;
    private final Codec ofTopic;
    private final Codec own;
    private final @Nullable Function<Object, byte[]> canonicalJson;

    /** The second codec is for keys that Tributary stores, since a topic's format may be only for reading. */
    TableKeys(SerdeRequest request, Codec ofTopic, Codec own) {
        this.request = request;
        this.ofTopic = ofTopic;
        this.own = own;
        this.canonicalJson =
                ofTopic.origin() == Codec.Origin.JSON ? CanonicalJson.writer(request.type(), request.warnings()) : null;
    }

    /** Whether each value has only one spelling, as under Kafka's own serdes but that of UUIDs, which reads any letter case. */
    public boolean matchByBytes() {
        return ofTopic.origin() == Codec.Origin.KAFKA && request.type().toClass() != UUID.class;
    }

    public boolean isJson() {
        return canonicalJson != null;
    }

    /** The bytes to look a key up by. */
    public byte @Nullable [] canonical(@Nullable Object key) {
        return canonicalJson == null || key == null ? ofTopic.encode(key) : canonicalJson.apply(key);
    }

    /** The canonical form of a record's key. Throws if that cannot be decoded. */
    public byte[] canonicalOf(byte[] key, Headers headers) {
        byte[] canonical = canonical(ofTopic.decode(key, headers));
        if (canonical == null) {
            throw new SerializationException("It is read as null");
        }
        return canonical;
    }

    /** Under Kafka's own serdes: what the topic seems to have in their place, and what to do; or null. */
    public @Nullable String warnIfText(byte[] key) {
        return ofTopic.origin() == Codec.Origin.KAFKA ? KafkaSerdes.warnIfText(request, key) : null;
    }

    /** Stores and restores a key with nothing lost, such as the scale of a decimal. */
    public Codec own() {
        return own;
    }

    /** Changes whenever the same bytes could mean another key. */
    public String meaning() {
        return ofTopic.description() + (isNewlyRead() ? " 3 " : " ") + request.epochUnit() + " " + request.type() + " "
                + (isJson() && !BeanUtils.isSimpleValueType(request.type().toClass())
                        ? Stream.of(request.type().toClass().getDeclaredFields())
                                .map(Field::getName)
                                .sorted()
                                .toList()
                        : "");
    }

    /** The second release read neither MongoDB's keys nor those of Connect's StringConverter, and cut a timestamp to milliseconds. */
    private boolean isNewlyRead() {
        Class<?> type = request.type().toClass();
        return ofTopic.description().equals(DebeziumFormat.NAME)
                || type == Timestamp.class
                || ReflectionUtils.findField(/* clazz= */ type, null, /* type= */ Timestamp.class) != null;
    }
}
