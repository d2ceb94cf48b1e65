package io.tributary.aggregate;

import org.jspecify.annotations.Nullable;

/**
 * An aggregator that keeps more than it publishes, as a minimum must keep every value. The bean must be declared as
 * this type.
 *
 * @param <K> the group key
 * @param <V> the row
 * @param <A> the aggregate that is kept
 * @param <R> the result that is published
 */
public interface FinishingAggregator<K, V, A, R> extends TableAggregator<K, V, A> {

    /** What to publish for this aggregate; null gives a tombstone. */
    @Nullable
    R finish(A aggregate);
}
