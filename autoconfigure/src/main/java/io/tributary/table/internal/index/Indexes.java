package io.tributary.table.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.internal.lifecycle.Deadline;
import io.tributary.table.internal.cache.RowCache;
import io.tributary.table.internal.follow.FollowedTables;
import io.tributary.table.internal.store.Batch;
import io.tributary.table.internal.store.MemoryStorage;
import io.tributary.table.internal.store.RowReading;
import io.tributary.table.internal.store.RowStore;
import io.tributary.table.internal.store.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.DigestUtils;

/**
 * The indexes of one table. Rows and indexes change in one write and under one lock, so that neither a lookup nor a crash finds
 * them out of step. The user's code runs only under the monitor of the {@link RowStore}, which no lookup and no stop waits for.
 */
public final class Indexes {

    private static final Logger log = LoggerFactory.getLogger(Indexes.class);
    private static final int RETRIED_AT_ONCE = 100;
    private static final Duration RETRY_SLICE = Duration.ofMillis(100);
    private static final Duration OUTAGE_PAUSE = Duration.ofSeconds(1);

    private final String topic;
    private final RowReading reading;
    private final Supplier<RowCache> caches;
    private final Supplier<String> code;
    private final Runnable beforeRow;
    private final FollowedTables followed;
    private final StampedLock lock = new StampedLock();
    private final Map<String, Index> all = new ConcurrentHashMap<>();
    private volatile @Nullable RowStore rows;
    private volatile boolean loaded;

    /** @param code changes whenever the code of a mapper or a row type may have */
    public Indexes(
            String topic,
            RowReading reading,
            Supplier<RowCache> caches,
            Supplier<String> code,
            Runnable beforeRow,
            FollowedTables followed) {
        this.followed = followed;
        this.topic = topic;
        this.reading = reading;
        this.caches = caches;
        this.code = code;
        this.beforeRow = beforeRow;
    }

    /** The index for these keys and ranges, which all who ask for the same share. On a table that has loaded, it is built now. */
    public Index of(ResolvableType rowType, IndexedRows view, RowKeys keys, @Nullable Validity validity) {
        String name = List.of(rowType, keys.name(), keys.type(), validity == null ? "" : validity.name())
                .toString();
        Index index = all.computeIfAbsent(name, unused -> {
            Index created = new Index(
                    topic, name, new IndexEntries(keys, validity, view, reading), caches.get(), lock, followed);
            followed.add(created.questions());
            return created;
        });
        RowStore store = rows;
        if (store != null && loaded && index.store() == null) {
            synchronized (store) {
                buildIfMissing(name, index, store);
            }
        }
        return index;
    }

    /** Opens the indexes that the store has, so that they follow its load, and drops whatever else it has of indexes. */
    public void open(RowStore store) {
        loaded = false;
        rows = store;
        Set<Storage.Space> unused = new HashSet<>(store.storage().spaces());
        Storage.Space.OF_TABLE.forEach(unused::remove);
        all.forEach((name, index) -> {
            IndexStore stored = unused.isEmpty() ? null : storeOf(name, index, store);
            index.open(stored != null && stored.isComplete() ? stored : null);
            if (stored != null && stored.isComplete()) {
                stored.resume();
                stored.spaces().forEach(unused::remove);
            }
        });
        unused.forEach(store.storage()::drop);
    }

    /** Builds the others, once the rows have loaded. Rows that failed in an earlier run get another chance. */
    public void complete(RowStore store) {
        synchronized (store) {
            loaded = true;
            all.forEach((name, index) -> {
                boolean wasStored = index.store() != null;
                buildIfMissing(name, index, store);
                awaitDependency(index, store, wasStored);
                index.prepare();
            });
        }
    }

    public void close() {
        rows = null;
    }

    /** No lookup comes between the change to the rows and the new indexes. */
    public void rebuildAfter(RowStore store, Runnable change) {
        synchronized (store) {
            locked(store, () -> {
                change.run();
                open(store);
                loaded = true;
                all.forEach((name, index) -> buildIfMissing(name, index, store));
            });
        }
    }

    /** Stores one partition's records, in the rows and in every index. */
    public Set<Bytes> write(
            RowStore store, int partition, List<ConsumerRecord<byte[], byte[]>> records, long nextOffset, long now) {
        return store.write(partition, records, nextOffset, (batch, commit) -> {
            Map<Index, List<byte[]>> touched = new HashMap<>();
            for (Index index : all.values()) {
                IndexStore stored = index.store();
                if (stored != null) {
                    List<byte[]> keys = touched.computeIfAbsent(index, unused -> new ArrayList<>());
                    batch.writesTo(Storage.Space.ROWS)
                            .forEach((key, row) ->
                                    stored.update(batch, key, row == null ? null : RowStore.rowIn(row), now, keys));
                }
            }
            commit(store, commit, touched);
        });
    }

    /** Tries some of the rows again that met an outage, and returns whether any of them succeeded. */
    public boolean retry(RowStore store, long now) {
        boolean succeeded = false;
        synchronized (store) {
            for (Index index : all.values()) {
                IndexStore stored = index.store();
                long before = stored == null ? 0 : stored.failed.pending();
                if (stored != null && before > 0) {
                    if (!retrySome(index, store, false, now)) {
                        retrySome(index, store, false, now); // a round had ended, so the next begins
                    }
                    succeeded |= stored.failed.pending() < before;
                }
            }
        }
        return succeeded;
    }

    /** Whether an index lacks rows that met an outage. */
    public boolean areBehind() {
        return all.values().stream().anyMatch(Index::isBehind);
    }

    /** An index that has no row at all would miss for every record, so the load waits for its dependency, for up to its users' max-outage. */
    private void awaitDependency(Index index, RowStore store, boolean wasStored) {
        IndexStore stored = requireNonNull(index.store());
        for (boolean alsoBad = wasStored; ; alsoBad = false) {
            while (retrySome(index, store, alsoBad, System.currentTimeMillis())
                    && (stored.failed.pending() == 0 || stored.failed.isWorthWaitingFor())) {
                /* One round over the failed rows. */
            }
            if (stored.hasAnyRow() || !stored.failed.isWorthWaitingFor()) {
                return;
            }
            LockSupport.parkNanos(OUTAGE_PAUSE.toNanos());
        }
    }

    private boolean retrySome(Index index, RowStore store, boolean alsoBad, long now) {
        IndexStore stored = requireNonNull(index.store());
        List<Bytes> failed = stored.nextFailed(RETRIED_AT_ONCE, alsoBad);
        Batch batch = new Batch(store.storage());
        List<byte[]> keys = new ArrayList<>();
        Deadline enough = Deadline.after(RETRY_SLICE);
        for (Bytes key : failed) {
            stored.update(batch, key, store.read(key), now, keys);
            if (enough.hasPassed()) {
                stored.retryNextAfter(key);
                break;
            }
        }
        commit(store, () -> store.storage().write(batch), Map.of(index, keys));
        return !failed.isEmpty();
    }

    private void commit(RowStore store, Runnable write, Map<Index, List<byte[]>> touched) {
        locked(store, () -> {
            write.run();
            touched.forEach(Index::changed);
        });
        touched.forEach((index, keys) -> {
            requireNonNull(index.store()).written();
            index.announce(keys);
        });
    }

    private void buildIfMissing(String name, Index index, RowStore store) {
        if (index.store() == null) {
            long began = System.nanoTime();
            IndexStore stored = storeOf(name, index, store);
            new IndexBuilder(stored, () -> store.equals(rows)).build();
            index.open(stored);
            log.info("Indexed table '{}' in {} ms", topic, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
        }
    }

    private IndexStore storeOf(String name, Index index, RowStore store) {
        String version = store.storage() instanceof MemoryStorage ? "" : code.get();
        return new IndexStore(
                "index-" + DigestUtils.md5DigestAsHex((name + reading + version).getBytes(UTF_8)),
                store,
                index.entries(),
                space -> new FailedRows(space, topic, reading, index::patienceMillis),
                beforeRow);
    }

    /** A mapper that was interrupted by a stop has not failed, so nothing is written after one. */
    private void locked(RowStore store, Runnable change) {
        long stamp = lock.writeLock();
        try {
            if (!store.equals(rows)) {
                throw new InvalidStateStoreException("The table '" + topic + "' has closed");
            }
            change.run();
        } finally {
            lock.unlockWrite(stamp);
        }
    }
}
