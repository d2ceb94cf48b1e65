package io.tributary.command.internal.handler;

import io.tributary.internal.FrameReader;
import io.tributary.internal.FrameWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * A store whose entries expire by the wall clock. A window store goes by record time, so one client with a fast clock
 * would empty it.
 */
final class ExpiringStore {

    static final Duration SWEEP_PAUSE = Duration.ofSeconds(2);
    private static final int MIN_SWEEP = 500;

    private final KeyValueStore<byte[], byte[]> store;
    private final ProcessingContext context;
    private final long lifeMillis;
    private byte @Nullable [] cursor;
    private int putsSinceSweep;

    ExpiringStore(ProcessingContext context, String name, Duration life) {
        this.store = context.getStateStore(name);
        this.context = context;
        this.lifeMillis = life.toMillis();
    }

    static StoreBuilder<?> builder(String name) {
        return Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(name), Serdes.ByteArray(), Serdes.ByteArray());
    }

    /** The start of an entry, for the caller to complete. */
    FrameWriter newEntry() {
        return new FrameWriter().int64(context.currentSystemTimeMs());
    }

    /** What the caller wrote into the entry, unless it has expired. */
    @Nullable
    FrameReader get(byte[] key) {
        byte[] stored = store.get(key);
        FrameReader entry = stored == null ? null : new FrameReader(stored);
        return entry == null || hasExpired(entry, context.currentSystemTimeMs()) ? null : entry;
    }

    void put(byte[] key, byte @Nullable [] entry) {
        store.put(key, entry);
        putsSinceSweep++;
    }

    /** Goes on through the store, at twice the pace at which it is filled, so that no index of deadlines is needed. */
    void sweep(long now) {
        List<byte[]> expired = new ArrayList<>();
        try (KeyValueIterator<byte[], byte[]> entries = store.range(cursor, null)) {
            for (int left = MIN_SWEEP + 2 * putsSinceSweep; left > 0 && entries.hasNext(); left--) {
                KeyValue<byte[], byte[]> entry = entries.next();
                if (hasExpired(new FrameReader(entry.value), now)) {
                    expired.add(entry.key);
                }
            }
            cursor = entries.hasNext() ? entries.peekNextKey() : null;
        }
        expired.forEach(key -> store.put(key, null));
        putsSinceSweep = 0;
    }

    private boolean hasExpired(FrameReader entry, long now) {
        return now - entry.int64() >= lifeMillis;
    }
}
