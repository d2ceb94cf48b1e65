package io.tributary.topology.internal;

import io.tributary.plan.internal.Flow;
import io.tributary.plan.internal.Flows;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.runtime.internal.Followers;
import io.tributary.runtime.internal.StepStats;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** What the processors of one step have in common. */
final class SharedByProcessors {

    final StepStats stats = new StepStats();
    final Followers followers = new Followers();

    final Queue<Runnable> lastNodes = new ArrayDeque<>();

    final List<Runnable> needingAllTypes = new ArrayList<>();
    final Flows flows;
    final Flow flow;
    final StepState state;

    @Nullable
    Input results;

    SharedByProcessors(Flows flows, PlannedStep step, WiringContext context) {
        this.flows = flows;
        this.flow = flows.of(step);
        this.state = new StepState(step, stats, context);
    }
}
