package io.tributary.view.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.lifecycle.Deadline;
import io.tributary.table.internal.follow.FollowedTables;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The changes that tables have announced to one task, from their own threads. Those that pile up coalesce. */
final class Changes implements FollowedTables.Watcher {

    private final IntPredicate isUsed;
    private final LongSupplier most;
    private final Map<Long, Deadline> triggers = new LinkedHashMap<>();

    /** Since when any row may have changed, or null. */
    private @Nullable Deadline everything;

    /** @param most beyond so many, it is cheaper to look at every row */
    Changes(IntPredicate isUsed, LongSupplier most) {
        this.isUsed = isUsed;
        this.most = most;
    }

    @Override
    public void changed(int source, long trigger) {
        if (isUsed.test(source)) {
            add(trigger);
        }
    }

    @Override
    public synchronized void reloaded() {
        everything = requireNonNullElse(oldest(), Deadline.after(Duration.ZERO));
        triggers.clear();
    }

    /** Since when every row has needed a look, which the caller now owes them; or null. */
    synchronized @Nullable Deadline takeEverything() {
        Deadline since = everything;
        everything = null;
        return since;
    }

    /** The oldest but for those that are being worked off, which must wait for that to end. */
    synchronized Map.@Nullable Entry<Long, Deadline> takeOtherThan(Set<Long> busy) {
        for (Long trigger : triggers.keySet()) {
            if (!busy.contains(trigger)) {
                return Map.entry(trigger, requireNonNull(triggers.remove(trigger)));
            }
        }
        return null;
    }

    synchronized @Nullable Deadline oldest() {
        return everything != null || triggers.isEmpty()
                ? everything
                : triggers.values().iterator().next();
    }

    private synchronized void add(long trigger) {
        triggers.computeIfAbsent(trigger, unused -> Deadline.after(Duration.ZERO));
        if (triggers.size() > most.getAsLong()) {
            reloaded();
        }
    }
}
