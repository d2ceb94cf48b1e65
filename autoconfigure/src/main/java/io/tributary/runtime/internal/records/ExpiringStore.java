package io.tributary.runtime.internal.records;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * A store whose entries expire by the wall clock. A window store goes by record time, so one client with a fast clock
 * would empty it.
 */
public final class ExpiringStore {

    public static final Duration SWEEP_PAUSE = Duration.ofSeconds(2);
    private static final int MIN_SWEEP = 500;

    private final KeyValueStore<byte[], byte[]> store;
    private final ProcessingContext context;
    private final StoredFormat format;
    private final long lifeMillis;
    private byte @Nullable [] cursor;
    private int putsSinceSweep;

    /** No entry is older than this, so until it has expired there is nothing to look for. */
    private long oldest = Long.MIN_VALUE / 2;

    private long oldestOfRound = Long.MAX_VALUE;

    public ExpiringStore(ProcessingContext context, LoggedStore store, StoredFormat format, Duration life) {
        this.store = store.in(context);
        this.format = format;
        this.context = context;
        this.lifeMillis = life.toMillis();
    }

    /** The start of an entry, for the caller to complete. */
    public FrameWriter newEntry() {
        return format.writer().int64(context.currentSystemTimeMs());
    }

    /** What the caller wrote into the entry, unless it has expired. */
    public @Nullable FrameReader get(byte[] key) {
        byte[] stored = store.get(key);
        FrameReader entry = stored == null ? null : format.reader(stored);
        return entry == null || hasExpired(entry, context.currentSystemTimeMs()) ? null : entry;
    }

    public void put(byte[] key, byte @Nullable [] entry) {
        store.put(key, entry);
        putsSinceSweep++;
    }

    /** Deletes expired entries. Each call scans on, twice as far as the store has grown, so no index of deadlines is needed. */
    public void sweep(long now) {
        if (now - oldest < lifeMillis) {
            putsSinceSweep = 0;
            return;
        }
        oldestOfRound = Math.min(oldestOfRound, now);
        List<byte[]> expired = new ArrayList<>();
        try (KeyValueIterator<byte[], byte[]> entries = store.range(cursor, null)) {
            for (int left = MIN_SWEEP + 2 * putsSinceSweep; left > 0 && entries.hasNext(); left--) {
                KeyValue<byte[], byte[]> entry = entries.next();
                long time = format.reader(entry.value).int64();
                if (now - time >= lifeMillis) {
                    expired.add(entry.key);
                } else {
                    oldestOfRound = Math.min(oldestOfRound, time);
                }
            }
            cursor = entries.hasNext() ? entries.peekNextKey() : null;
        }
        expired.forEach(key -> store.put(key, null));
        if (cursor == null) {
            oldest = oldestOfRound;
            oldestOfRound = Long.MAX_VALUE;
        }
        putsSinceSweep = 0;
    }

    private boolean hasExpired(FrameReader entry, long now) {
        return now - entry.int64() >= lifeMillis;
    }
}
