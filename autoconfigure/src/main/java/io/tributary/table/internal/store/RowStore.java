package io.tributary.table.internal.store;

import io.tributary.internal.HeaderSets;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/** The rows of one table, each under its key's canonical form. Whatever order partitions are read in, the same rows stand. */
public final class RowStore implements AutoCloseable {

    private static final Bytes CHECKPOINT = Bytes.wrap(new byte[] {0});
    private static final byte[] START = {};
    private static final int PAGE_BYTES = 256 << 10;

    /** How long a delete is remembered, in case an older row comes from another partition. */
    private static final Duration DELETES_KEPT = Duration.ofHours(1);

    private final Storage storage;
    private final RowReading reading;
    private final Map<Integer, Long> offsets = new ConcurrentHashMap<>();
    private final Map<Integer, Landmark> landmarks = new HashMap<>();
    private String topicId = "";
    private long currentAt;
    private boolean contested;

    public RowStore(Storage storage, RowReading reading) {
        this.storage = storage;
        this.reading = reading;
    }

    /** Indexes are kept beside the rows, so that one write changes both. Whoever writes holds this store's monitor. */
    public Storage storage() {
        return storage;
    }

    /** Null for a store that has never been written. */
    public @Nullable Checkpoint storedCheckpoint() {
        byte[] stored = storage.get(Storage.Space.NOTES, CHECKPOINT.get());
        return stored == null ? null : Checkpoint.fromBytes(stored);
    }

    public synchronized void resumeAt(Checkpoint checkpoint) {
        topicId = checkpoint.topicId();
        currentAt = checkpoint.currentAt();
        contested = checkpoint.contested();
        offsets.putAll(checkpoint.offsets());
        landmarks.putAll(checkpoint.landmarks());
    }

    /** The next offset of each partition. */
    public Map<Integer, Long> offsets() {
        return Collections.unmodifiableMap(offsets);
    }

    /** Keys now go to other partitions than before. */
    public synchronized void addPartition(int partition, long offset) {
        offsets.put(partition, offset);
        contested = true;
    }

    /** The {@link StoredRow} for a canonical key, or null. */
    public byte @Nullable [] read(Bytes key) {
        byte[] stored = storage.get(Storage.Space.ROWS, key.get());
        return stored == null ? null : RowVersion.rest(stored);
    }

    /**
     * Stores one partition's records with the offset that follows them, and returns the keys whose rows have changed.
     *
     * @param committer is shown what will be stored and may add to it, and must then run the commit, or throw
     */
    public synchronized Set<Bytes> write(
            int partition,
            List<ConsumerRecord<byte[], byte[]>> records,
            long nextOffset,
            BiConsumer<Batch, Runnable> committer) {
        Batch batch = new Batch(storage);
        for (ConsumerRecord<byte[], byte[]> record : records) {
            byte[] key = record.key();
            if (key == null) {
                reading.keyless(record.value());
                continue;
            }
            // While every key is where Java's producers put it, nothing stored need be read for a comparison.
            contested |= offsets.size() > 1 && partition != Utils.toPositive(Utils.murmur2(key)) % offsets.size();
            put(
                    batch,
                    reading.canonical(key, record.headers()),
                    new RowVersion(record.timestamp(), partition, Arrays.hashCode(key)),
                    reading.row(record));
        }
        committer.accept(batch, () -> {
            offsets.put(partition, nextOffset);
            if (!records.isEmpty()) {
                landmarks.put(partition, Landmark.of(records.get(records.size() - 1)));
            }
            commit(batch);
        });
        return batch.writesTo(Storage.Space.ROWS).keySet();
    }

    /** The {@link StoredRow} in what is stored for a key. */
    public static byte[] rowIn(byte[] stored) {
        return RowVersion.rest(stored);
    }

    /** The timestamp of the record, in what is stored for a key. */
    public static long timestampIn(byte[] stored) {
        return RowVersion.of(stored).timestamp();
    }

    /** Each canonical key from this one on, with what is stored for it. It reads a page at a time, and so needs no closing. */
    public Iterator<KeyValue<byte[], byte[]>> rowsFrom(byte[] first) {
        return Stream.iterate(page(first), rows -> !rows.isEmpty(), rows -> {
                    byte[] last = rows.get(rows.size() - 1).key;
                    return page(Arrays.copyOf(last, last.length + 1));
                })
                .flatMap(List::stream)
                .iterator();
    }

    /** Takes over rows that are stored under their keys' own bytes, and start with a timestamp. */
    synchronized void adopt(List<KeyValue<byte[], byte[]>> rows) {
        Batch batch = new Batch(storage);
        for (KeyValue<byte[], byte[]> row : rows) {
            RowVersion version =
                    new RowVersion(ByteBuffer.wrap(row.value).getLong(), RowVersion.UNKNOWN, Arrays.hashCode(row.key));
            put(
                    batch,
                    reading.canonical(row.key, HeaderSets.empty()),
                    version,
                    Arrays.copyOfRange(row.value, Long.BYTES, row.value.length));
        }
        storage.write(batch);
    }

    /** Changes how keys are read, for a key type that is declared only after the table has loaded. */
    public synchronized void rekey(Runnable change) {
        change.run();
        storage.scan(Storage.Space.ROWS, START, (key, stored) -> {
            Bytes canonical = reading.canonical(key, HeaderSets.empty());
            if (!Arrays.equals(canonical.get(), key)) {
                Batch batch = new Batch(storage);
                put(batch, canonical, RowVersion.of(stored), RowVersion.rest(stored));
                batch.put(Storage.Space.ROWS, Bytes.wrap(key), null);
                storage.write(batch);
            }
            return true;
        });
        commit(new Batch(storage));
    }

    /** Notes that the store has everything that the topic had at that time, and makes that outlast a crash. */
    public synchronized void markCurrent(long time) {
        currentAt = time;
        commit(new Batch(storage));
        storage.flush(false);
    }

    public synchronized void forgetOldDeletes(long now) {
        Batch batch = new Batch(storage);
        storage.scan(Storage.Space.DELETES, START, (key, stored) -> {
            if (now - ByteBuffer.wrap(RowVersion.rest(stored)).getLong() > DELETES_KEPT.toMillis()) {
                batch.put(Storage.Space.DELETES, Bytes.wrap(key), null);
            }
            return batch.writesTo(Storage.Space.DELETES).size() < 200_000;
        });
        storage.write(batch);
    }

    /** Shows the first key to the reading, which warns if it is of the wrong kind. */
    public void sampleKeys() {
        storage.scan(Storage.Space.ROWS, START, (key, row) -> {
            reading.inspect(key);
            return false;
        });
    }

    /** It reads every row. */
    public long count() {
        AtomicLong count = new AtomicLong();
        storage.scan(Storage.Space.ROWS, START, (key, row) -> count.incrementAndGet() > 0);
        return count.get();
    }

    public long size() {
        return storage.count(Storage.Space.ROWS);
    }

    @Override
    public void close() {
        storage.close();
    }

    private List<KeyValue<byte[], byte[]>> page(byte[] first) {
        List<KeyValue<byte[], byte[]>> rows = new ArrayList<>();
        AtomicLong bytes = new AtomicLong();
        storage.scan(
                Storage.Space.ROWS,
                first,
                (key, stored) ->
                        rows.add(KeyValue.pair(key, stored)) && bytes.addAndGet(stored.length + 100L) < PAGE_BYTES);
        return rows;
    }

    private void put(Batch batch, Bytes key, RowVersion version, byte @Nullable [] row) {
        if (contested || reading.hasSpellings()) {
            byte[] before = batch.get(Storage.Space.ROWS, key);
            if (before != null && row != null && RowVersion.of(before).spelling() != version.spelling()) {
                reading.respelled(key);
            }
            byte[] last = before != null ? before : batch.get(Storage.Space.DELETES, key);
            if (last != null && !version.replaces(RowVersion.of(last))) {
                return;
            }
        }
        batch.put(Storage.Space.ROWS, key, row == null ? null : version.before(row));
        if (row == null) {
            batch.put(
                    Storage.Space.DELETES,
                    key,
                    version.before(ByteBuffer.allocate(Long.BYTES)
                            .putLong(System.currentTimeMillis())
                            .array()));
        }
    }

    private void commit(Batch batch) {
        batch.put(
                Storage.Space.NOTES,
                CHECKPOINT,
                new Checkpoint(topicId, reading.toString(), currentAt, contested, offsets, landmarks).toBytes());
        storage.write(batch);
    }
}
