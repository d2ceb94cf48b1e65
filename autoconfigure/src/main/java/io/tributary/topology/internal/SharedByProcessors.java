package io.tributary.topology.internal;

import io.tributary.plan.internal.State;
import io.tributary.runtime.internal.Followers;
import io.tributary.runtime.internal.Holding;
import io.tributary.runtime.internal.StepStats;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the processors of one step have in common. */
final class SharedByProcessors {

    final StepStats stats = new StepStats();
    final Followers followers = new Followers();
    final SortedMap<String, State> states = new TreeMap<>();
    final List<Runnable> lastNodes = new ArrayList<>();

    @Nullable
    Input results;

    /** Null while the step has no store to hold records in. One that it has only from an earlier plan is set before Streams starts. */
    volatile @Nullable Holding holding;
}
