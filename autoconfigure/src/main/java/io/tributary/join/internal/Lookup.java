package io.tributary.join.internal;

import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.plan.internal.CallPolicy;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.table.UnreadableRowException;
import io.tributary.table.internal.Table;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * How a join finds its row.
 *
 * @param <Q> what is asked of the table for one record
 */
interface Lookup<Q> {
    Table table();

    /** Takes a record with a value. It runs the user's mapper. */
    Mapped<Q> map(StepRecord record);

    /** The row or null. Throws an {@link UnreadableRowException}, or a {@link RecordFailure} if too many rows match. */
    @Nullable
    Object find(Q query, @Nullable Object mappedKey);

    /** Why rows that should be found may be missing, or null. */
    default @Nullable Throwable outage(CallPolicy calls) {
        return calls.sitsOutOutages() ? table().progress().outage() : null;
    }

    /** Whether a row that is found could be displaced or joined by another. */
    default boolean choosesAmongRows() {
        return false;
    }

    /** What is stored with a record that waits. */
    @Nullable
    Bytes toStored(Mapped<Q> mapped);

    /** Null if what was stored cannot be used, as when the join has been changed since. */
    @Nullable
    Q queryOf(@Nullable Bytes stored);

    /** As {@link #map}, for a record that has waited. */
    Mapped<Q> remap(StepRecord record, @Nullable Bytes stored);

    /** The keys that {@link #watch} may report when the answer changes. */
    List<Bytes> keysOf(Q query);

    Runnable watch(Consumer<Bytes> watcher);

    /**
     * A decoded record, and what it needs.
     *
     * @param query null if the mapped key is
     * @param at its place in the ranges, where that is not the mapped key
     */
    record Mapped<Q>(
            StepRecord record,
            @Nullable Object key,
            @Nullable Q query,
            @Nullable Object at) {

        Mapped(StepRecord record, @Nullable Object key, @Nullable Q query) {
            this(record, key, query, null);
        }
    }
}
