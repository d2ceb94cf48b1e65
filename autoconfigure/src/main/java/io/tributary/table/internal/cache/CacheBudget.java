package io.tributary.table.internal.cache;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** The share of the heap that all row caches may take together. Past it, the largest gives way. */
public final class CacheBudget {
    private final long maxBytes;
    private final AtomicLong used = new AtomicLong();
    private final List<RowCache> caches = new CopyOnWriteArrayList<>();

    public CacheBudget(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** A cache for that many rows, each of which counts once for every started 512 bytes. */
    public RowCache newCache(long rows) {
        RowCache cache = new RowCache(rows, this);
        caches.add(cache);
        return cache;
    }

    boolean isSpent() {
        return used.get() >= maxBytes - maxBytes / 100;
    }

    void add(long bytes) {
        used.addAndGet(bytes);
    }

    void makeRoom() {
        while (used.get() > maxBytes
                && Collections.max(caches, Comparator.comparingLong(RowCache::heap))
                        .evictOne()) {
            // Each turn evicts one row.
        }
    }
}
