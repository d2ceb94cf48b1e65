package io.tributary.runtime.internal;

import io.tributary.internal.MemoryBudget;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.plan.internal.config.NewKeyStores;
import io.tributary.runtime.internal.records.LoggedStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * A store whose entries expire by the {@link Clock}. A window store goes by record time, so one client with a fast clock
 * would empty it.
 */
public final class ExpiringStore implements AutoCloseable {

    private static final int MIN_SWEEP = 500;

    private final KeyValueStore<byte[], byte[]> store;
    private final LongSupplier clock;
    private final LongUnaryOperator settled;
    private final StoredFormat format;
    private final long lifeMillis;
    private final Duration betweenSweeps;
    private final Timer timer;
    private final StoredKeys keys;
    private byte @Nullable [] cursor;
    /** How many entries the sweeps have yet to look at. */
    private long owed;

    /** No entry is older than this, so until it has expired there is nothing to look for. */
    private long oldest = Long.MIN_VALUE / 2;

    private long oldestOfRound = Long.MAX_VALUE;

    public ExpiringStore(
            ProcessingContext context, ThreadState thread, LoggedStore store, StoredFormat format, Duration life) {
        this(context, thread, store, format, life, now -> now);
    }

    /** The function gives, for the present time, one up to which entries may go: all records from before it have come. */
    public ExpiringStore(
            ProcessingContext context,
            ThreadState thread,
            LoggedStore store,
            StoredFormat format,
            Duration life,
            LongUnaryOperator settled) {
        this.settled = settled;
        this.store = store.in(context);
        this.format = format;
        // The application's own options for RocksDB may have a prefix extractor, with which a scan skips keys.
        this.keys = new StoredKeys(
                NewKeyStores.replacementIn(context.appConfigs()) == null ? thread.filterMemory() : new MemoryBudget(0));
        this.clock = () -> thread.clock().now(context);
        this.lifeMillis = life.toMillis();
        this.betweenSweeps = Duration.ofSeconds(life.toDays() > 7 ? 60 : 2);
        this.timer = thread.newTimer(context, this::sweep);
        timer.within(betweenSweeps);
        findExpired(0, MIN_SWEEP); // none is, but a new store's keys are then known from the start
    }

    /** The start of an entry, for the caller to complete. */
    public FrameWriter newEntry() {
        return format.writer().int64(clock.getAsLong());
    }

    /** What the caller wrote into the entry, unless it has expired. */
    public @Nullable FrameReader get(byte[] key) {
        return get(key, clock.getAsLong());
    }

    /** The same, as of the time at which a record was written. */
    public @Nullable FrameReader get(byte[] key, long time) {
        byte[] stored = keys.mayHave(key) ? store.get(key) : null;
        FrameReader entry = stored == null ? null : format.reader(stored);
        return entry == null || time - entry.int64() >= lifeMillis ? null : entry;
    }

    public void put(byte[] key, byte @Nullable [] entry) {
        keys.written(key);
        store.put(key, entry);
        owed += 2;
    }

    @Override
    public void close() {
        timer.stop();
        keys.forget();
    }

    /** Each sweep scans on, twice as far as the store has grown and for as long as much has expired, so no index of deadlines is needed. */
    private Duration sweep(Deadline slice) {
        long present = clock.getAsLong();
        long now = present - oldest >= lifeMillis ? Math.max(0, settled.applyAsLong(present)) : present;
        while (now > 0 && now - oldest >= lifeMillis) {
            List<byte[]> expired = findExpired(now, MIN_SWEEP);
            expired.forEach(key -> store.put(key, null));
            owed -= MIN_SWEEP;
            if (cursor == null || (owed < 0 && expired.size() < MIN_SWEEP / 20)) {
                break;
            }
            if (slice.hasPassed()) {
                return Timer.AT_ONCE;
            }
        }
        owed = 0;
        return betweenSweeps;
    }

    private List<byte[]> findExpired(long now, int toScan) {
        oldestOfRound = Math.min(oldestOfRound, now);
        if (cursor == null) {
            keys.beginScan();
        }
        List<byte[]> expired = new ArrayList<>();
        byte[] last = null;
        try (KeyValueIterator<byte[], byte[]> entries = store.range(cursor, null)) {
            for (int left = toScan; left > 0 && entries.hasNext(); left--) {
                KeyValue<byte[], byte[]> entry = entries.next();
                last = entry.key;
                long time = format.reader(entry.value).int64();
                if (now - time >= lifeMillis) {
                    expired.add(entry.key);
                } else {
                    keys.found(entry.key);
                    oldestOfRound = Math.min(oldestOfRound, time);
                }
            }
            cursor = entries.hasNext() ? entries.peekNextKey() : null;
        }
        if (cursor == null) {
            keys.endScan(endsWith(last));
            oldest = oldestOfRound;
            oldestOfRound = Long.MAX_VALUE;
        }
        return expired;
    }

    /** Kafka's iterator takes an error of the disk for the end of the store, so a scan is checked from the other side. */
    private boolean endsWith(byte @Nullable [] key) {
        try (KeyValueIterator<byte[], byte[]> entries = store.reverseAll()) {
            return entries.hasNext()
                    ? Arrays.equals(key, entries.peekNextKey())
                    : key == null && store.approximateNumEntries() == 0;
        }
    }
}
