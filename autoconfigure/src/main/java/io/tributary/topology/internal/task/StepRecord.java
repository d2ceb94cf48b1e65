package io.tributary.topology.internal.task;

import io.tributary.deadletter.internal.SourceRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A record on its way through a chain. Its headers are shared, so whoever wants to change them makes a copy.
 *
 * @param key the decoded key; null if there is none or no step has needed it yet
 */
public record StepRecord(
        SourceRecord source, @Nullable Object key, @Nullable Object value, long timestamp, Headers headers) {

    public StepRecord withValue(@Nullable Object result) {
        return new StepRecord(source, key, result, timestamp, headers);
    }
}
