package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.aggregate.FinishingAggregator;
import io.tributary.aggregate.TableAggregator;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.StateCodecs;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs an aggregator from bytes to bytes, so that it never holds an object that anything else can see.
 *
 * @param finishes whether what is published differs from the aggregate
 * @param output turns a stored aggregate into the bytes that are published
 */
record Aggregation(
        RowReader rows,
        Codec aggregates,
        boolean finishes,
        BiFunction<TableAggregator<Object, Object, Object>, byte[], byte @Nullable []> output) {

    /** For an aggregator whose aggregate is what it publishes. */
    static Aggregation publishing(RowReader rows, StateCodecs.Published aggregates) {
        return new Aggregation(
                rows,
                aggregates.stored(),
                false,
                (aggregator, stored) -> aggregates.output().apply(stored));
    }

    static Aggregation finishing(RowReader rows, Codec aggregates, Codec results) {
        return new Aggregation(
                rows,
                aggregates,
                true,
                (aggregator, stored) -> results.encode(finish(aggregator, aggregates.decode(stored))));
    }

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
            aggregate = present(aggregator.subtract(aggregate, rows.readBack(requireNonNull(change.removed()))));
        }
        if (change.added() != null) {
            aggregate = present(aggregator.add(aggregate, rows.readBack(change.added())));
        }
        return new Total(
                count,
                before == null ? timestamp : Math.max(before.timestamp(), timestamp),
                requireNonNull(aggregates.encode(aggregate)));
    }

    /** What is published for a group; null is a tombstone. */
    byte @Nullable [] result(TableAggregator<Object, Object, Object> aggregator, @Nullable Total total) {
        return total == null ? null : output.apply(aggregator, total.aggregate());
    }

    /** The same as an object, for the following steps. */
    @Nullable
    Object value(TableAggregator<Object, Object, Object> aggregator, @Nullable Total total) {
        Object aggregate = total == null ? null : aggregates.decode(total.aggregate());
        return total != null && finishes ? finish(aggregator, aggregate) : aggregate;
    }

    private static @Nullable Object finish(
            TableAggregator<Object, Object, Object> aggregator, @Nullable Object aggregate) {
        return Types.<FinishingAggregator<Object, Object, Object, Object>>checked(aggregator)
                .finish(present(aggregate));
    }

    private static Object present(@Nullable Object value) {
        return requireNonNull(value, "An aggregate must not be null");
    }
}
