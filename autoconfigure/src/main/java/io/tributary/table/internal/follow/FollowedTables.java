package io.tributary.table.internal.follow;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.Assert;

/** Stands between all tables and the steps that follow them. */
public final class FollowedTables {
    private static final Logger log = LoggerFactory.getLogger(FollowedTables.class);

    private final Map<Integer, LookupSource> sources = new ConcurrentHashMap<>();
    private final Map<Thread, NotedLookups> noting = new ConcurrentHashMap<>();
    private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    private volatile boolean warned;

    public void add(LookupSource source) {
        Assert.state(sources.putIfAbsent(source.id(), source) == null, "Two tables or indexes have one digest");
        reloaded(); // rows that had used it in an earlier run could not be entered under it
    }

    /** Null for one that the application no longer has, or has not asked for yet. */
    public @Nullable LookupSource source(int id) {
        return sources.get(id);
    }

    /** Runs the code, and notes the lookups that it makes on this thread. */
    public <T extends @Nullable Object> T noting(NotedLookups noted, Supplier<T> code) {
        Thread thread = Thread.currentThread();
        NotedLookups outer = noting.put(thread, noted);
        try {
            return code.get();
        } finally {
            if (outer == null) {
                noting.remove(thread);
            } else {
                noting.put(thread, outer);
            }
        }
    }

    /** Where this thread's lookups must be noted, or null. */
    public @Nullable NotedLookups current() {
        Thread thread = Thread.currentThread();
        NotedLookups noted = noting.get(thread);
        if (noted == null && thread instanceof ForkJoinWorkerThread && !warned && !noting.isEmpty()) {
            warned = true;
            log.warn(
                    "A table is being read on the thread '{}' while a step with follow runs. If that step uses a parallel stream, it does not follow the rows that other threads look up for it.",
                    thread.getName());
        }
        return noted;
    }

    /** Tells the watcher of each change, on the table's thread, until the result is run. */
    public Runnable watch(Watcher watcher) {
        watchers.add(watcher);
        return () -> watchers.remove(watcher);
    }

    /** Comes once lookups find the change. */
    public void changed(LookupSource source, byte[] key) {
        if (!watchers.isEmpty()) {
            long trigger = source.trigger(key);
            watchers.forEach(watcher -> watcher.changed(source.id(), trigger));
        }
    }

    public void reloaded() {
        watchers.forEach(Watcher::reloaded);
    }

    /** Hears of changes. */
    public interface Watcher {
        void changed(int source, long trigger);

        /** Any row may have changed. */
        void reloaded();
    }
}
