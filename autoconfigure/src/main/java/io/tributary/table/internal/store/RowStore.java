package io.tributary.table.internal.store;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.serde.internal.TableKeys;
import io.tributary.serde.internal.format.TopicWarnings;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The rows in one open store. Where a key can be written in several ways, a write replaces the row under every other
 * spelling, unless that one has a later timestamp. Reads and writes of such a table take turns, so that none sees the
 * gap between the two.
 */
public final class RowStore {

    /** How many keys are looked at in a table whose keys need no index, to see whether they are of the right kind. */
    private static final int SAMPLE = 100;

    private final KeyValueStore<Bytes, byte[]> store;
    private final TopicWarnings warnings;
    private final BooleanSupplier keepHeaders;

    /** A restore goes partition by partition, so a row can be read after the delete that followed it in another. */
    private Map<Bytes, Delete> restoredDeletes = new HashMap<>();

    private volatile @Nullable TableKeys keys;
    private volatile @Nullable KeyIndex index;
    private volatile @Nullable String hint;

    public RowStore(KeyValueStore<Bytes, byte[]> store, TopicWarnings warnings, BooleanSupplier keepHeaders) {
        this.store = store;
        this.warnings = warnings;
        this.keepHeaders = keepHeaders;
    }

    /** Looks at the keys that are stored already, once their type is known. */
    public synchronized void useKeys(@Nullable TableKeys typed) {
        if (typed == null || keys != null) {
            return;
        }
        keys = typed;
        index = typed.matchByBytes() ? null : new KeyIndex(typed);
        try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
            for (int seen = 0; all.hasNext() && (index != null || seen < SAMPLE); seen++) {
                KeyValue<Bytes, byte[]> row = all.next();
                Headers headers = typed.isJson()
                        ? null
                        : StoredRow.fromBytes(withoutTimestamp(row.value)).headers();
                Bytes unused = learn(row.key, headers != null ? headers : HeaderSets.empty());
            }
        }
    }

    /** The {@link StoredRow} for a canonical key, or null. */
    public byte @Nullable [] read(Bytes canonical) {
        KeyIndex spellings = index;
        byte[] stamped = spellings == null ? store.get(canonical) : readLatest(spellings, canonical);
        return stamped == null ? null : withoutTimestamp(stamped);
    }

    /**
     * Writes a live record, whose value has Kafka's timestamp before it, or is null.
     *
     * @return every form of the key under which a lookup may now find something else
     */
    public synchronized List<Bytes> write(Bytes key, byte @Nullable [] stamped, long timestamp, Headers headers) {
        Bytes canonical = learn(key, headers);
        List<Bytes> replaced = replaced(key, canonical, timestamp, stamped == null);
        if (replaced == null) {
            return List.of();
        }
        byte[] row = stamped == null || !keepHeaders.getAsBoolean()
                ? null
                : new StoredRow(withoutTimestamp(stamped), headers).toBytes();
        store.put(
                key,
                row == null
                        ? stamped
                        : ByteBuffer.allocate(Long.BYTES + row.length)
                                .putLong(timestamp)
                                .put(row)
                                .array());
        replaced.forEach(other -> store.put(other, null));
        return key.equals(canonical) && replaced.isEmpty()
                ? List.of(key)
                : Stream.concat(Stream.of(key, canonical), replaced.stream()).toList();
    }

    /** The records that Kafka must restore in place of these, to end with what {@link #write} would have stored. */
    public synchronized List<ConsumerRecord<byte[], byte[]>> restore(List<ConsumerRecord<byte[], byte[]>> records) {
        boolean withHeaders = keepHeaders.getAsBoolean();
        if (index == null && !withHeaders) {
            records.stream()
                    .filter(record -> record.key() != null)
                    .limit(1)
                    .forEach(record -> learn(Bytes.wrap(record.key()), record.headers()));
            return records;
        }
        List<ConsumerRecord<byte[], byte[]>> restored = new ArrayList<>(records.size());
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (record.key() == null) {
                restored.add(record);
                continue;
            }
            Bytes key = Bytes.wrap(record.key());
            Bytes canonical = learn(key, record.headers());
            List<Bytes> replaced = isDeletedLater(canonical, record)
                    ? null
                    : replaced(key, canonical, record.timestamp(), record.value() == null);
            if (replaced != null) {
                replaced.forEach(other -> restored.add(copy(record, other.get(), null)));
            }
            byte[] value = replaced == null ? null : record.value();
            restored.add(copy(
                    record,
                    record.key(),
                    value != null && withHeaders ? new StoredRow(value, record.headers()).toBytes() : value));
        }
        return restored;
    }

    public synchronized void restored() {
        restoredDeletes = new HashMap<>();
    }

    /** What the topic has that would explain a miss, and what to do; or null. */
    public @Nullable String hint() {
        return hint;
    }

    /** Exact in memory; RocksDB gives an estimate. */
    public long size() {
        return store.approximateNumEntries();
    }

    /** Returns the key's canonical form, or the key itself if it has none. */
    private Bytes learn(Bytes key, Headers headers) {
        TableKeys typed = keys;
        KeyIndex spellings = index;
        if (typed == null || spellings == null) {
            if (typed != null && hint == null) {
                hint = typed.warnIfText(key.get());
            }
            return key;
        }
        try {
            Bytes canonical = Bytes.wrap(typed.canonicalOf(key.get(), HeaderSets.copyOf(headers)));
            spellings.add(key, canonical);
            return canonical;
        } catch (RuntimeException | StackOverflowError ex) {
            String problem = "has a key that cannot be read, so its row may not be found: " + Text.cause(ex);
            warnings.add(TopicWarnings.Reason.UNREADABLE_KEY, () -> problem);
            hint = problem;
            return key;
        }
    }

    /** The other spellings, which this write replaces, or null if one of them is newer and the write must be left out. */
    private @Nullable List<Bytes> replaced(Bytes key, Bytes canonical, long timestamp, boolean isDelete) {
        KeyIndex spellings = index;
        if (spellings == null) {
            return List.of();
        }
        List<Bytes> others = spellings.spellings(canonical, key);
        for (Bytes other : others) {
            byte[] stamped = store.get(other);
            if (stamped != null && !isDelete) {
                warnings.add(
                        TopicWarnings.Reason.RESPELLED_KEY,
                        () -> "has keys that differ but are read as the same, such as " + Text.line(key) + " and "
                                + Text.line(other) + ", so the later row replaces the earlier");
            }
            if (stamped != null && timestampOf(stamped) > timestamp) {
                spellings.remove(key, canonical);
                return null;
            }
        }
        others.forEach(other -> spellings.remove(other, canonical));
        if (isDelete) {
            spellings.remove(key, canonical);
        }
        return others;
    }

    private boolean isDeletedLater(Bytes canonical, ConsumerRecord<byte[], byte[]> record) {
        if (index != null && record.value() == null) {
            restoredDeletes.merge(
                    canonical,
                    new Delete(record.partition(), record.timestamp()),
                    (one, other) -> one.timestamp() > other.timestamp() ? one : other);
        }
        Delete delete = restoredDeletes.get(canonical);
        return delete != null && delete.partition() != record.partition() && delete.timestamp() > record.timestamp();
    }

    /** A store that was filled before it had an index can hold several spellings at once. */
    private synchronized byte @Nullable [] readLatest(KeyIndex spellings, Bytes canonical) {
        byte[] latest = store.get(canonical);
        for (Bytes other : spellings.spellings(canonical, canonical)) {
            byte[] stamped = store.get(other);
            latest = stamped != null && (latest == null || timestampOf(stamped) > timestampOf(latest))
                    ? stamped
                    : latest;
        }
        return latest;
    }

    private static long timestampOf(byte[] stamped) {
        return ByteBuffer.wrap(stamped).getLong();
    }

    private static byte[] withoutTimestamp(byte[] stamped) {
        return Arrays.copyOfRange(stamped, Long.BYTES, stamped.length);
    }

    private static ConsumerRecord<byte[], byte[]> copy(
            ConsumerRecord<byte[], byte[]> record, byte[] key, byte @Nullable [] value) {
        return new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                key.length,
                value == null ? -1 : value.length,
                key,
                value,
                record.headers(),
                record.leaderEpoch());
    }

    private record Delete(int partition, long timestamp) {}
}
