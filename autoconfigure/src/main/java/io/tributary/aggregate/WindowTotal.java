package io.tributary.aggregate;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The total of one group in one period.
 *
 * @param start the first moment of the period
 * @param end the first moment after it
 * @param value null if the aggregator has none for these events
 * @param <R> what the aggregator publishes
 */
public record WindowTotal<R>(
        Instant start, Instant end, @Nullable R value) {}
