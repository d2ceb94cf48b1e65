package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.aggregate.TableAggregator;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.Types;
import io.tributary.internal.storage.Ordering;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The totals of one task. A change has no effect until all of the user's code has returned for it. */
final class Totals {

    final TotalsStore store;
    final Publishing publishing;

    private final Aggregation aggregation;
    private final TableAggregator<Object, Object, Object> aggregator;
    private final Extremes.@Nullable Kept values;
    private final @Nullable Boolean wantsHighest;

    Totals(
            StepTask task,
            Aggregator declared,
            Aggregation aggregation,
            Aggregator.Stores stores,
            Cells cells,
            @Nullable Sink output) {
        this.aggregation = aggregation;
        this.aggregator = Types.checked(task.bean());
        this.store = new TotalsStore(stores.totals(), task);
        this.publishing = new Publishing(task, declared, aggregation, cells, stores.due(), output, this::find);
        LoggedStore logged = stores.values();
        Ordering ordering = Ordering.of(declared.aggregateType().getGeneric(0).toClass());
        // A deploy can put an enum's constants into another order.
        this.values = logged == null
                ? null
                : new Extremes.Kept(
                        logged,
                        logged.in(task.context()),
                        aggregation.aggregates(),
                        ordering == Ordering.CONSTANT ? null : ordering);
        this.wantsHighest = logged == null ? null : Extremes.wantsHighest(aggregator);
    }

    Total find(byte[] cell) {
        byte[] stored = store.get(cell);
        return stored == null ? Total.NONE : Total.fromBytes(stored);
    }

    void put(byte[] cell, Total total) {
        store.put(cell, total.toBytes());
    }

    /**
     * Changes a total and publishes it.
     *
     * @param cause for the dead letters of following steps; null if no one record is
     * @param timing runs once the change is sure to happen, and gives what is to be stored with the total
     */
    Outcome change(
            StepRecord record,
            byte[] cell,
            Total before,
            List<CountedRow> removed,
            @Nullable CountedRow added,
            @Nullable SourceRecord cause,
            Supplier<long[]> timing) {
        Extremes extremes = values == null ? null : new Extremes(values, cell);
        return new Outcome.Call(
                record,
                bean -> publishing.prepare(cell, before, next(before, removed, added, record.timestamp(), extremes)),
                prepared -> {
                    Publishing.Update update = (Publishing.Update) requireNonNull(prepared);
                    if (extremes != null) {
                        extremes.store();
                    }
                    put(cell, update.total().with(timing.get()));
                    publishing.updated(update, record.headers(), cause);
                });
    }

    /** Gives the current total once more, for the replay of a later step's dead letter. */
    Outcome giveAgain(StepRecord record, byte[] cell, Total total, SourceRecord replay) {
        return new Outcome.Call(
                record,
                bean -> aggregation.value(aggregator, cell, total),
                value -> publishing.giveAgain(cell, value, record.headers(), replay));
    }

    /** Removes a total, and publishes nothing. */
    void forget(byte[] cell, Total total) {
        publishing.flush(cell);
        if (values != null && total.extreme().length > 0) {
            Extremes extremes = new Extremes(values, cell);
            extremes.removeAll();
            extremes.store();
        }
        store.put(cell, null);
    }

    private Total next(
            Total before,
            List<CountedRow> removed,
            @Nullable CountedRow added,
            long time,
            @Nullable Extremes extremes) {
        long rows = before.rows() - removed.size() + (added == null ? 0 : 1);
        long timestamp = Math.max(before.timestamp(), time);
        boolean isApart = extremes != null && before.extreme().length > 0;
        if (rows <= 0) {
            if (isApart) {
                requireNonNull(extremes).removeAll();
            }
            return new Total(0, timestamp, Total.NONE.aggregate(), Total.NONE.extreme(), Total.NO_TIMING);
        }
        if (extremes == null || wantsHighest == null) {
            byte[] aggregate =
                    isApart ? requireNonNull(extremes).putTogether() : before.isEmpty() ? null : before.aggregate();
            return new Total(
                    rows,
                    timestamp,
                    aggregation.apply(aggregator, aggregate, removed, added),
                    Total.NONE.extreme(),
                    Total.NO_TIMING);
        }
        if (!isApart && !before.isEmpty()) {
            extremes.takeApart(before);
        }
        removed.forEach(row -> extremes.count(alone(row), -1));
        if (added != null) {
            extremes.count(alone(added), 1);
        }
        return extremes.after(before, rows, timestamp, wantsHighest);
    }

    private Object alone(CountedRow row) {
        return aggregator.add(aggregator.initial(), aggregation.rows().readBack(row));
    }
}
