package io.tributary.runtime.internal;

import io.tributary.internal.MemoryBudget;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.serde.internal.Codecs;
import org.jspecify.annotations.Nullable;

/**
 * What the tasks of one step that holds records have in common.
 */
public final class Holding {

    final LoggedStore store;

    final StoredRecords records;

    final Outage outage;
    final @Nullable CallExecutor executor;
    final MemoryBudget.Share memory;

    /** Fails startup if the step's input could not be read back. */
    public Holding(PlannedStep step, StepStats stats, LoggedStore store, Codecs codecs, StepThreads threads) {
        StepSpec spec = step.spec();
        this.store = store;
        this.records = StoredRecords.of(step, store.changelog(), codecs);
        this.outage = new Outage(spec, stats);
        this.executor = spec.calls().isOffThread() ? threads.newExecutor(spec, stats) : null;
        this.memory = threads.memory().newShare();
    }
}
