package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.aggregate.FinishingAggregator;
import io.tributary.aggregate.TableAggregator;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codec;
import org.jspecify.annotations.Nullable;

/**
 * Runs an aggregator from bytes to bytes, so that it never holds an object that anything else can see.
 *
 * @param results null if the aggregate itself is published
 */
record Aggregation(Codec rows, Codec aggregates, @Nullable Codec results) {

    /** The group after the change; null if it has no rows left. */
    @Nullable
    Total apply(
            TableAggregator<Object, Object, Object> aggregator,
            @Nullable Total before,
            RowChange change,
            long timestamp) {
        // At-least-once can repeat a removal for a group that has already gone.
        boolean removes = change.removed() != null && before != null;
        long count = (before == null ? 0 : before.rows()) - (removes ? 1 : 0) + (change.added() != null ? 1 : 0);
        if (count <= 0) {
            return null;
        }
        Object aggregate = present(
                aggregates.decode(before != null ? before.aggregate() : aggregates.encode(aggregator.initial())));
        if (removes) {
            aggregate = present(aggregator.subtract(aggregate, present(rows.decode(change.removed()))));
        }
        if (change.added() != null) {
            aggregate = present(aggregator.add(aggregate, present(rows.decode(change.added()))));
        }
        return new Total(
                count,
                before == null ? timestamp : Math.max(before.timestamp(), timestamp),
                requireNonNull(aggregates.encode(aggregate)));
    }

    /** What is published for a group; null is a tombstone. */
    byte @Nullable [] result(TableAggregator<Object, Object, Object> aggregator, @Nullable Total total) {
        if (total == null || results == null) {
            return total == null ? null : total.aggregate();
        }
        return results.encode(Types.<FinishingAggregator<Object, Object, Object, Object>>checked(aggregator)
                .finish(present(aggregates.decode(total.aggregate()))));
    }

    private static Object present(@Nullable Object value) {
        return requireNonNull(value, "An aggregate must not be null");
    }
}
