package io.tributary.runtime.internal.records;

import io.tributary.deadletter.internal.SourceRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A record on its way through a chain. Its headers are shared, so whoever wants to change them makes a copy.
 *
 * @param keyBytes the key as it is written, by which records are kept in order
 * @param key the decoded key; null if there is none or no step has needed it yet
 */
public record StepRecord(
        SourceRecord source,
        byte @Nullable [] keyBytes,
        @Nullable Object key,
        @Nullable Object value,
        long timestamp,
        Headers headers) {

    /** A record as it was read, with nothing decoded. */
    public static StepRecord of(SourceRecord source) {
        return new StepRecord(source, source.key(), null, null, source.timestamp(), source.headers());
    }

    public StepRecord withKey(@Nullable Object newKey, byte @Nullable [] bytes, Headers newHeaders) {
        return new StepRecord(source, bytes, newKey, value, timestamp, newHeaders);
    }

    public StepRecord withSource(SourceRecord other) {
        return new StepRecord(other, keyBytes, key, value, timestamp, headers);
    }

    public StepRecord withValue(@Nullable Object result) {
        return new StepRecord(source, keyBytes, key, result, timestamp, headers);
    }
}
