package io.tributary.serde.internal;

import io.tributary.serde.internal.json.JsonSerde;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** A serde tied to its topic, for values whose types were checked at startup. Null stays null both ways. */
public final class Codec {

    private final String topic;
    private final @Nullable JsonSerde json;
    private final Origin origin;
    private final String description;
    private final Serializer<Object> serializer;
    private final Deserializer<Object> deserializer;

    Codec(String topic, Serde<Object> serde, Origin origin, String description) {
        this.origin = origin;
        this.description = description;
        this.topic = topic;
        this.json = serde instanceof JsonSerde plain ? plain : null;
        this.serializer = serde.serializer();
        this.deserializer = serde.deserializer();
    }

    public byte @Nullable [] encode(@Nullable Object value) {
        return value == null ? null : serializer.serialize(topic, value);
    }

    /** The serializer may add to the headers. */
    public byte @Nullable [] encode(@Nullable Object value, Headers headers) {
        return value == null ? null : serializer.serialize(topic, headers, value);
    }

    public @Nullable Object decode(byte @Nullable [] bytes) {
        return bytes == null ? null : deserializer.deserialize(topic, bytes);
    }

    /** The deserializer may remove from the headers. */
    public @Nullable Object decode(byte @Nullable [] bytes, Headers headers) {
        return bytes == null ? null : deserializer.deserialize(topic, headers, bytes);
    }

    /** Whether the bytes are read as null because they are another record of a sealed type. */
    public boolean isSibling(byte @Nullable [] bytes) {
        return json != null && bytes != null && json.isSibling(bytes);
    }

    Origin origin() {
        return origin;
    }

    /** Which serde this is, as the endpoint shows it. */
    String description() {
        return description;
    }

    /** Where a serde comes from. */
    enum Origin {
        APPLICATION,
        KAFKA,
        JSON
    }

    /** A serde that a producer may close and configure without harm to the steps. */
    @SuppressWarnings("unchecked")
    <T> Serde<T> asSerde() {
        return Serdes.serdeFrom(
                new Serializer<T>() {
                    @Override
                    public byte[] serialize(String to, T value) {
                        return serializer.serialize(to, value);
                    }

                    @Override
                    public byte[] serialize(String to, Headers headers, T value) {
                        return serializer.serialize(to, headers, value);
                    }
                },
                new Deserializer<T>() {
                    @Override
                    public T deserialize(String from, byte[] bytes) {
                        return (T) deserializer.deserialize(from, bytes);
                    }

                    @Override
                    public T deserialize(String from, Headers headers, byte[] bytes) {
                        return (T) deserializer.deserialize(from, headers, bytes);
                    }
                });
    }
}
