package io.tributary.runtime.internal;

import io.tributary.plan.internal.StepSpec;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** What the tasks of one step that holds records have in common. */
public final class Holding {

    final HoldingStore store;
    final Outage outage;
    final @Nullable CallExecutor executor;

    /** The topic that the step's task reads, which is paused when the step is full. */
    final String input;

    public Holding(StepSpec spec, StepStats stats, HoldingStore store, String input, CallExecutors executors) {
        this.store = store;
        this.input = input;
        this.outage = new Outage(spec, stats);
        this.executor = spec.calls().isOffThread() ? executors.create(spec, stats) : null;
    }

    /** Puts a holder before the step's logic in one task. */
    public StepLogic open(StepTask task, BiFunction<StepTask, Holder, StepLogic> logic) {
        return new Holder(task, this, logic);
    }
}
