package io.tributary.topology.internal;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.TopicLimit;
import java.time.Instant;
import java.util.function.Function;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** A way from a step's processor to a topic. */
public record Outlet(String node, String topic, Function<String, TopicLimit> limits) {

    public TopicLimit limit() {
        return limits.apply(topic);
    }

    /** A record that the topic will accept, or else an exception. */
    public Record<byte[], Object> record(
            byte @Nullable [] key, byte @Nullable [] value, long timestamp, Headers headers) {
        TopicLimit limit = limit();
        limit.check(topic, key, value, headers);
        if (!limit.accepts(timestamp)) {
            throw new InvalidTimestampException("The timestamp " + Instant.ofEpochMilli(timestamp)
                    + " is further from now than '" + topic + "' allows");
        }
        return new Record<>(key, value, timestamp, headers);
    }

    /** The value, if the topic will accept it under that key, or else an exception. */
    public byte[] checked(byte[] key, byte[] value) {
        limit().check(topic, key, value, HeaderSets.empty());
        return value;
    }
}
