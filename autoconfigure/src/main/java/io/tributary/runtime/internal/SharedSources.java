package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.runtime.internal.records.LoggedStore;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Stores a source record once for all of its elements that a task holds, so that they cost no more than the record does. */
final class SharedSources {

    /** For fewer or smaller copies than these, an entry of its own would save nothing. */
    private static final int FEWEST_COPIES = 3;

    private static final int FEWEST_BYTES = 512;

    /** Elements with one key may come one at a time, so a source is kept for a while after the last has left. */
    private static final Duration KEPT = Duration.ofSeconds(5);

    private final LoggedStore logged;
    private final LongSupplier clock;
    private final KeyValueStore<byte[], byte[]> store;
    private final Map<Bytes, Shared> all = new HashMap<>();

    /** Since when each has been unused, the oldest first. */
    private final Map<Bytes, Long> unused = new LinkedHashMap<>();

    SharedSources(LoggedStore logged, KeyValueStore<byte[], byte[]> store, LongSupplier clock) {
        this.clock = clock;
        this.logged = logged;
        this.store = store;
    }

    /** Null for a source that is better stored with its record. */
    @Nullable
    Bytes keyFor(SourceRecord source) {
        return source.copies() >= FEWEST_COPIES && source.size() >= FEWEST_BYTES
                ? Bytes.wrap(source.id().ofWhole())
                : null;
    }

    /** What an element keeps of a source that it shares. */
    static SourceRecord stub(SourceRecord source) {
        return source.coordinates().with(Origin.NONE.withElementsOf(source.origin()), source.replay());
    }

    /** Counts one more element, and stores the source for the first, unless that is null. Of one that is too large, the stubs remain. */
    @Nullable
    Shared retain(@Nullable Bytes key, @Nullable SourceRecord source) {
        if (key == null) {
            return null;
        }
        Shared shared = all.computeIfAbsent(key, Shared::new);
        boolean isStored = unused.remove(key) != null || shared.elements > 0;
        shared.elements++;
        if (!isStored && source != null) {
            byte[] whole = StoredRecord.writeShared(source);
            store.put(
                    key.get(),
                    logged.limit().fits(key.get(), whole, HeaderSets.empty())
                            ? whole
                            : StoredRecord.writeShared(source.coordinates()));
        }
        return shared;
    }

    SourceRecord complete(SourceRecord stub, @Nullable Shared shared) {
        if (shared == null) {
            return stub;
        }
        SourceRecord whole = shared.read.get();
        if (whole == null) {
            byte[] stored = store.get(shared.key.get()); // at-least-once can have lost it
            whole = stored == null ? stub : StoredRecord.readShared(stored);
            shared.read = new WeakReference<>(whole);
        }
        return whole.with(whole.origin().withElementsOf(stub.origin()), stub.replay());
    }

    void release(@Nullable Shared shared) {
        if (shared != null && --shared.elements == 0) {
            all.remove(shared.key);
            found(shared.key);
        }
    }

    /** Notes a source that is in the store. */
    void found(Bytes key) {
        if (!all.containsKey(key)) {
            unused.put(key, clock.getAsLong());
        }
    }

    boolean hasUnused() {
        return !unused.isEmpty();
    }

    /** Deletes those that have long been unused, and returns when to come again, or null if there is no need. */
    @Nullable
    Duration sweep(long now) {
        List<Bytes> expired = unused.entrySet().stream()
                .takeWhile(since -> now - since.getValue() >= KEPT.toMillis())
                .map(Map.Entry::getKey)
                .toList();
        for (Bytes key : expired) {
            unused.remove(key);
            store.put(key.get(), null);
        }
        return hasUnused() ? KEPT : null;
    }

    static final class Shared {
        final Bytes key;
        private int elements;
        private WeakReference<@Nullable SourceRecord> read = new WeakReference<>(null);

        private Shared(Bytes key) {
            this.key = key;
        }
    }
}
