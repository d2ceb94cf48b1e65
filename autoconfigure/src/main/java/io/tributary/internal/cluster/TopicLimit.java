package io.tributary.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** What a topic accepts. A send that the broker refuses is fatal to Streams, so records are checked beforehand. */
public record TopicLimit(int maxBytes, boolean compacted, long maxPastMillis, long maxFutureMillis) {

    /** Upper bounds for Kafka's framing of a batch with one record, and of each header. */
    private static final int RECORD_OVERHEAD = 100;

    private static final int HEADER_OVERHEAD = 10;
    private static final long DELIVERY_MILLIS = 120_000;
    private static final Duration KAFKAS_DELETE_RETENTION = Duration.ofDays(1);

    public static TopicLimit ofSize(int maxBytes) {
        return new TopicLimit(maxBytes, false, Long.MAX_VALUE, Long.MAX_VALUE);
    }

    /** From a topic's configuration, and the most that the producer will send. */
    public static TopicLimit of(Map<String, String> config, int maxRequest) {
        ToLongFunction<String> bound = key -> bound(config, key, Long.MAX_VALUE);
        boolean stampedByBroker = "LogAppendTime".equals(config.get(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG));
        return new TopicLimit(
                (int) Math.min(
                        maxRequest,
                        Math.min(
                                bound.applyAsLong(TopicConfig.MAX_MESSAGE_BYTES_CONFIG),
                                bound.applyAsLong(TopicConfig.SEGMENT_BYTES_CONFIG))),
                config.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "").contains(TopicConfig.CLEANUP_POLICY_COMPACT),
                stampedByBroker
                        ? Long.MAX_VALUE
                        : bound.applyAsLong(TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG),
                stampedByBroker
                        ? Long.MAX_VALUE
                        : bound.applyAsLong(TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG));
    }

    /** For how many milliseconds compaction leaves a delete in a topic with this configuration. */
    public static long deleteRetention(Map<String, String> config) {
        return bound(config, TopicConfig.DELETE_RETENTION_MS_CONFIG, KAFKAS_DELETE_RETENTION.toMillis());
    }

    /** Redpanda reports -1 where there is no bound. */
    private static long bound(Map<String, String> config, String key, long fallback) {
        long bound = config.containsKey(key) ? Long.parseLong(config.get(key)) : fallback;
        return bound < 0 ? Long.MAX_VALUE : bound;
    }

    /** A record goes on ageing until it is delivered, so one that is nearly too old counts as too old. */
    public boolean accepts(long timestamp) {
        long ahead = timestamp - System.currentTimeMillis();
        return ahead <= maxFutureMillis && -ahead <= maxPastMillis - Math.min(maxPastMillis / 2, DELIVERY_MILLIS);
    }

    public boolean fits(byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
        return size(key, value, headers) <= maxBytes;
    }

    /** Throws if the topic would refuse the record. */
    public void check(String topic, byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
        long size = size(key, value, headers);
        if (size > maxBytes) {
            throw new RecordTooLargeException("The record for '" + topic + "' has " + size + " bytes, but the limit is "
                    + maxBytes + " (the producer's max.request.size or the topic's max.message.bytes)");
        }
        if (key == null && compacted) {
            throw new InvalidRecordException("The record has no key, but '" + topic + "' is compacted");
        }
    }

    public static long size(byte @Nullable [] key, byte @Nullable [] value, Iterable<Header> headers) {
        long size = RECORD_OVERHEAD + length(key) + length(value);
        for (Header header : headers) {
            size += HEADER_OVERHEAD + length(header.key().getBytes(UTF_8)) + length(header.value());
        }
        return size;
    }

    private static long length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
