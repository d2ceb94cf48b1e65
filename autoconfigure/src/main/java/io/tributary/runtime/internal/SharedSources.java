package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.runtime.internal.records.LoggedStore;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Stores a source record once for all of its elements that a task holds, so that they cost no more than the record does. */
final class SharedSources {

    /** For fewer or smaller copies than these, an entry of its own would save nothing. */
    private static final int FEWEST_COPIES = 3;

    private static final int FEWEST_BYTES = 512;

    private final LoggedStore logged;
    private final KeyValueStore<byte[], byte[]> store;
    private final Map<Bytes, Shared> all = new HashMap<>();

    SharedSources(LoggedStore logged, KeyValueStore<byte[], byte[]> store) {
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
        if (shared.elements++ == 0 && source != null) {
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
            store.put(shared.key.get(), null);
        }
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
