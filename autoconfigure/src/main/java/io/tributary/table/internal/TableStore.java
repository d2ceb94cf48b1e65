package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.table.internal.store.RowStore;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.RecordContext;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.jspecify.annotations.Nullable;

/** Kafka's own store, which tells its table of every write once that is done. */
final class TableStore implements KeyValueStore<Bytes, byte[]>, TimestampedBytesStore {

    private final KeyValueStore<Bytes, byte[]> store;
    private final Table table;
    private @Nullable StateStoreContext context;
    private @Nullable RowStore rows;

    private TableStore(KeyValueStore<Bytes, byte[]> store, Table table) {
        this.store = store;
        this.table = table;
    }

    static KeyValueBytesStoreSupplier supplier(KeyValueBytesStoreSupplier kafkas, Table table) {
        return new KeyValueBytesStoreSupplier() {
            @Override
            public String name() {
                return kafkas.name();
            }

            @Override
            public KeyValueStore<Bytes, byte[]> get() {
                return new TableStore(kafkas.get(), table);
            }

            @Override
            public String metricsScope() {
                return kafkas.metricsScope();
            }
        };
    }

    @Override
    public void init(StateStoreContext storeContext, StateStore root) {
        context = storeContext;
        rows = table.open(store);
        store.init(storeContext, root);
    }

    /** Kafka first commits a global store when the restore, which bypasses this wrapper, has ended. */
    @Override
    public void commit(Map<TopicPartition, Long> offsets) {
        store.commit(offsets);
        table.loaded(requireNonNull(rows));
    }

    @Override
    public void close() {
        if (rows != null) {
            table.closed(rows);
        }
        store.close();
    }

    @Override
    public void put(Bytes key, byte @Nullable [] value) {
        RecordContext source =
                (RecordContext) requireNonNull(context).recordMetadata().orElseThrow();
        requireNonNull(rows)
                .write(key, value, source.timestamp(), source.headers())
                .forEach(table::changed);
        table.progress().applied(source.partition(), source.offset());
    }

    @Override
    public byte[] putIfAbsent(Bytes key, byte[] value) {
        byte[] previous = store.get(key);
        if (previous == null) {
            put(key, value);
        }
        return previous;
    }

    @Override
    public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        entries.forEach(entry -> put(entry.key, entry.value));
    }

    @Override
    public byte[] delete(Bytes key) {
        byte[] previous = store.get(key);
        put(key, null);
        return previous;
    }

    @Override
    public byte[] get(Bytes key) {
        return store.get(key);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> range(Bytes from, Bytes to) {
        return store.range(from, to);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> all() {
        return store.all();
    }

    @Override
    public long approximateNumEntries() {
        return store.approximateNumEntries();
    }

    @Override
    public String name() {
        return store.name();
    }

    @Override
    public Long committedOffset(TopicPartition partition) {
        return store.committedOffset(partition);
    }

    @Override
    @SuppressWarnings("deprecation")
    public boolean managesOffsets() {
        return store.managesOffsets();
    }

    @Override
    public boolean persistent() {
        return store.persistent();
    }

    @Override
    public boolean isOpen() {
        return store.isOpen();
    }

    @Override
    public long approximateNumUncommittedBytes() {
        return store.approximateNumUncommittedBytes();
    }

    @Override
    public Position getPosition() {
        return store.getPosition();
    }
}
