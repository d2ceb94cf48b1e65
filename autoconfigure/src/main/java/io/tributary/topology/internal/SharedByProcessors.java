package io.tributary.topology.internal;

import io.tributary.plan.internal.Flow;
import io.tributary.plan.internal.Flows;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import io.tributary.runtime.internal.Followers;
import io.tributary.runtime.internal.Holding;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.serde.internal.KeyForm;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the processors of one step have in common. */
final class SharedByProcessors {

    final StepStats stats = new StepStats();
    final Followers followers = new Followers();
    final SortedMap<String, State> states = new TreeMap<>();
    final Queue<Runnable> lastNodes = new ArrayDeque<>();
    final List<LoggedStore> mainStores = new ArrayList<>();
    final List<Runnable> needingAllTypes = new ArrayList<>();
    final Flows flows;
    final Flow flow;

    @Nullable
    Input results;

    KeyForm keyForm = KeyForm.UNKNOWN;

    /** Null while the step has no store to hold records in. One that it has only from an earlier plan is set before Streams starts. */
    volatile @Nullable Holding holding;

    SharedByProcessors(Flows flows, PlannedStep step) {
        this.flows = flows;
        this.flow = flows.of(step);
    }
}
