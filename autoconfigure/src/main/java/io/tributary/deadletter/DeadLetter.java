package io.tributary.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A record that failed, and has been neither replayed nor discarded.
 *
 * @param id names it in a {@link DeadLetterQuery}
 * @param step the bean name of the step that it failed in
 * @param attempts 1, and one more for each replay that failed again
 * @param source the record as it was read, without the headers that tell of the failure
 */
public record DeadLetter(
        String id,
        String step,
        DeadLetterReason reason,
        Instant failedAt,
        int attempts,
        Source source,
        Failure failure) {

    /** The source record's key as UTF-8. */
    public @Nullable String keyText() {
        return source.key == null ? null : new String(source.key, UTF_8);
    }

    /** The source record's value as UTF-8. */
    public @Nullable String valueText() {
        return source.value == null ? null : new String(source.value, UTF_8);
    }

    @Override
    public String toString() {
        return "Step '" + step + "' on " + source.topic + "-" + source.partition + "@" + source.offset + " ("
                + reason.headerValue() + "): " + failure.message;
    }

    /**
     * A source record.
     *
     * @param isWhole false if the letter had no room for all of it; a replay then fetches it from its topic
     */
    public record Source(
            String topic,
            int partition,
            long offset,
            long timestamp,
            byte @Nullable [] key,
            byte @Nullable [] value,
            Headers headers,
            boolean isWhole) {}

    /**
     * What went wrong.
     *
     * @param exception the name of its class; null for a miss
     * @param mappedKey the key that a join looked up, as one line
     */
    public record Failure(
            @Nullable String exception,
            @Nullable String message,
            @Nullable String stackTrace,
            @Nullable String mappedKey) {}
}
