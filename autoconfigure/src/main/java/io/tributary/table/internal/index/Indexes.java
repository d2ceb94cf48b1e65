package io.tributary.table.internal.index;

import io.tributary.table.internal.cache.RowCache;
import io.tributary.table.internal.store.MemoryStorage;
import io.tributary.table.internal.store.RowReading;
import io.tributary.table.internal.store.RowStore;
import io.tributary.table.internal.store.Storage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.StampedLock;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;

/** The indexes of one table. Rows and indexes change under one lock, so that no lookup finds them out of step. */
public final class Indexes {
    private static final Logger log = LoggerFactory.getLogger(Indexes.class);

    private final String topic;
    private final RowReading reading;
    private final Supplier<RowCache> caches;
    private final StampedLock lock = new StampedLock();
    private final Map<List<String>, Index> all = new LinkedHashMap<>();
    private @Nullable RowStore rows;
    private IntFunction<Storage> storages = number -> new MemoryStorage();

    public Indexes(String topic, RowReading reading, Supplier<RowCache> caches) {
        this.topic = topic;
        this.reading = reading;
        this.caches = caches;
    }

    /** The index for these keys and ranges, which all who ask for the same share. On a table that has loaded, it is built now. */
    public synchronized Index of(ResolvableType rowType, IndexedRows view, RowKeys keys, @Nullable Validity validity) {
        List<String> name = List.of(rowType.toString(), keys.name(), validity == null ? "" : validity.name());
        Index index = all.get(name);
        if (index == null) {
            index = new Index(new IndexEntries(keys, validity, view, reading), caches.get(), lock);
            build(index, all.size());
            all.put(name, index);
        }
        return index;
    }

    /** Builds every index over these rows, each in a new, empty storage. Null closes them. */
    public synchronized void open(@Nullable RowStore store, IntFunction<Storage> fresh) {
        rows = store;
        storages = fresh;
        rebuildAfter(() -> {});
    }

    /** No lookup comes between the change to the rows and the new indexes. */
    public synchronized void rebuildAfter(Runnable change) {
        locked(() -> {
            change.run();
            all.values().forEach(Index::close);
            int number = 0;
            for (Index index : all.values()) {
                build(index, number++);
            }
        });
    }

    /** Stores one partition's records, in the rows and in every index. */
    public synchronized Set<Bytes> write(
            RowStore store, int partition, List<ConsumerRecord<byte[], byte[]>> records, long nextOffset) {
        return store.write(partition, records, nextOffset, (changed, commit) -> {
            if (rows == null || all.isEmpty()) {
                commit.run();
                return;
            }
            List<Update> updates = all.values().stream()
                    .map(index -> Update.of(index, store, changed))
                    .toList();
            locked(() -> {
                commit.run();
                updates.forEach(update -> update.index().update(update.removed(), update.added()));
            });
            updates.forEach(update -> {
                update.index().announce(update.removed());
                update.index().announce(update.added());
            });
        });
    }

    private void build(Index index, int number) {
        RowStore store = rows;
        if (store != null) {
            long began = System.nanoTime();
            index.build(store, storages.apply(number));
            log.info("Indexed table '{}' in {} ms", topic, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
        }
    }

    private void locked(Runnable change) {
        long stamp = lock.writeLock();
        try {
            change.run();
        } finally {
            lock.unlockWrite(stamp);
        }
    }

    private record Update(Index index, List<IndexEntries.Entry> removed, List<IndexEntries.Entry> added) {
        static Update of(Index index, RowStore store, Map<Bytes, byte @Nullable []> changed) {
            Update update = new Update(index, new ArrayList<>(), new ArrayList<>());
            changed.forEach((key, stored) -> {
                update.removed.addAll(index.entries().of(key.get(), store.read(key), false));
                update.added.addAll(
                        index.entries().of(key.get(), stored == null ? null : RowStore.rowIn(stored), true));
            });
            return update;
        }
    }
}
