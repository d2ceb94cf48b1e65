package io.tributary.topology.internal;

import io.tributary.runtime.internal.Followers;
import io.tributary.runtime.internal.Holding;
import io.tributary.runtime.internal.Relatives;
import io.tributary.runtime.internal.StepStats;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the processors of one step have in common. */
final class SharedByProcessors {
    final StepStats stats = new StepStats();
    final Followers followers = new Followers();
    final Relatives relatives;
    final SortedSet<String> internalTopics = new TreeSet<>();

    final List<Runnable> lastNodes = new ArrayList<>();

    @Nullable
    Input results;

    /** Set before Streams starts, if the step holds no records now but once did. */
    volatile @Nullable Holding formerHolding;

    SharedByProcessors(String step) {
        relatives = new Relatives(step);
    }
}
