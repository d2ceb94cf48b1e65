package io.tributary.runtime.internal.records;

import io.tributary.internal.SagaHeaders;
import io.tributary.internal.cluster.TopicLimit;
import io.tributary.internal.cluster.TopicLimits;
import java.time.Instant;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** The way from a processor to a topic: the child node to forward to, and the topic whose limits apply.
 *
 * @param takesCommands whether a handler reads the topic
 */
public record Sink(String node, String topic, TopicLimits limits, boolean takesCommands) {

    public Sink(String node, String topic, TopicLimits limits) {
        this(node, topic, limits, false);
    }

    public TopicLimit limit() {
        return limits.of(topic);
    }

    /** A record that the topic will accept, or else an exception. */
    public Record<byte[], Object> record(
            byte @Nullable [] key, byte @Nullable [] value, long timestamp, Headers given) {
        Headers headers = takesCommands ? SagaHeaders.deeper(given) : given;
        TopicLimit limit = limit();
        limit.check(topic, key, value, headers);
        if (!limit.accepts(timestamp)) {
            throw new InvalidTimestampException("The timestamp " + Instant.ofEpochMilli(timestamp)
                    + " is further from now than '" + topic + "' allows");
        }
        return new Record<>(key, value, timestamp, headers);
    }
}
