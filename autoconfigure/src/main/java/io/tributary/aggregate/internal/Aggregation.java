package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.aggregate.FinishingAggregator;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.WindowTotal;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.StateCodecs;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs an aggregator from bytes to bytes, so that it never holds an object that anything else can see.
 *
 * @param finishes whether what is published differs from the aggregate
 * @param stored turns a stored aggregate into the bytes that are published; null if those are encoded anew
 */
record Aggregation(
        RowReader rows,
        Codec aggregates,
        boolean finishes,
        boolean hasWindows,
        @Nullable UnaryOperator<byte[]> stored,
        @Nullable Codec results) {

    /** For an aggregator whose aggregate is what it publishes. */
    static Aggregation publishing(RowReader rows, StateCodecs.Published aggregates) {
        return new Aggregation(rows, aggregates.stored(), false, false, aggregates.output(), null);
    }

    static Aggregation encoding(RowReader rows, Codec aggregates, boolean finishes, Cells cells, Codec results) {
        return new Aggregation(rows, aggregates, finishes, cells == Cells.WINDOWS, null, results);
    }

    /** The aggregate after a change. It is null before the first row. */
    byte[] apply(
            TableAggregator<Object, Object, Object> aggregator,
            byte @Nullable [] before,
            List<CountedRow> removed,
            @Nullable CountedRow added) {
        Object aggregate =
                present(aggregates.decode(before != null ? before : aggregates.encode(aggregator.initial())));
        for (CountedRow row : removed) {
            aggregate = present(aggregator.subtract(aggregate, rows.readBack(row)));
        }
        if (added != null) {
            aggregate = present(aggregator.add(aggregate, rows.readBack(added)));
        }
        return requireNonNull(aggregates.encode(aggregate));
    }

    /** What is published for a total; null is a tombstone. */
    byte @Nullable [] result(TableAggregator<Object, Object, Object> aggregator, byte[] cell, Total total) {
        return total.isEmpty()
                ? null
                : stored != null
                        ? stored.apply(total.aggregate())
                        : requireNonNull(results).encode(value(aggregator, cell, total));
    }

    /** The same as an object, for the following steps. */
    @Nullable
    Object value(TableAggregator<Object, Object, Object> aggregator, byte[] cell, Total total) {
        if (total.isEmpty()) {
            return null;
        }
        Object aggregate = present(aggregates.decode(total.aggregate()));
        Object value = finishes
                ? Types.<FinishingAggregator<Object, Object, Object, Object>>checked(aggregator)
                        .finish(aggregate)
                : aggregate;
        Span span = hasWindows ? Cells.spanOf(cell) : null;
        return span == null
                ? value
                : new WindowTotal<>(Instant.ofEpochMilli(span.start()), Instant.ofEpochMilli(span.end()), value);
    }

    private static Object present(@Nullable Object value) {
        return requireNonNull(value, "An aggregate must not be null");
    }
}
