package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.kafka.internal.StreamsInternals;
import io.tributary.runtime.internal.records.CustomStoreSupplier;
import io.tributary.runtime.internal.records.StoreIterator;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.internal.store.RowStore;
import io.tributary.table.internal.store.Storage;
import io.tributary.table.internal.store.StoredRow;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.RecordContext;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The store of a {@link KafkaView}. It keeps nothing. Only a test driver writes to it, since Kafka's global thread is given no records. */
final class KafkaViewStore implements KeyValueStore<Bytes, byte[]>, TimestampedBytesStore {

    private final String name;
    private final Table table;
    private final TestDriverFeed feed;
    private volatile @Nullable StateStoreContext context;

    private KafkaViewStore(String name, Table table, TestDriverFeed feed) {
        this.name = name;
        this.table = table;
        this.feed = feed;
    }

    static KeyValueBytesStoreSupplier supplier(String name, Table table, TestDriverFeed feed) {
        return new CustomStoreSupplier(name, "tributary", () -> new KafkaViewStore(name, table, feed));
    }

    @Override
    public void init(StateStoreContext storeContext, StateStore root) {
        context = storeContext;
        storeContext.register(root, (key, value) -> {});
        feed.open();
    }

    @Override
    public byte @Nullable [] get(Bytes key) {
        byte[] typedKey = KafkaView.unmarked(key.get());
        byte[] stored = rows().storage()
                .get(
                        Storage.Space.ROWS,
                        typedKey != null
                                ? typedKey
                                : requireNonNull(table.lookupKey(null, key.get()))
                                        .get());
        return stored == null ? null : stamped(stored, typedKey != null);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to) {
        Assert.isTrue(
                Stream.of(from, to).allMatch(key -> key == null || KafkaView.unmarked(key.get()) == null),
                "A range of a table takes keys of type byte[]");
        return new StoreIterator(StreamSupport.stream(
                        Spliterators.spliteratorUnknownSize(
                                rows().rowsFrom(from == null ? new byte[0] : from.get()), Spliterator.ORDERED),
                        false)
                .takeWhile(row -> to == null || Bytes.wrap(row.key).compareTo(to) <= 0)
                .map(row -> KeyValue.pair(Bytes.wrap(row.key), stamped(row.value, false)))
                .iterator());
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> all() {
        return range(null, null);
    }

    @Override
    public long approximateNumEntries() {
        return table.rowCount();
    }

    @Override
    public void put(Bytes key, byte @Nullable [] value) {
        RecordContext record = requireNonNull(
                StreamsInternals.sourceRecord(requireNonNull(context).recordMetadata()));
        feed.write(
                Arrays.equals(key.get(), KafkaView.NO_KEY) ? null : key.get(),
                value == null ? null : Arrays.copyOfRange(value, Long.BYTES, value.length),
                record.timestamp(),
                record.headers());
    }

    @Override
    public byte[] putIfAbsent(Bytes key, byte[] value) {
        throw onlyItsTopic();
    }

    @Override
    public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        throw onlyItsTopic();
    }

    @Override
    public byte[] delete(Bytes key) {
        throw onlyItsTopic();
    }

    @Override
    public Position getPosition() {
        return Position.emptyPosition();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean persistent() {
        return false;
    }

    @Override
    public boolean isOpen() {
        return context != null;
    }

    @Override
    public void close() {
        context = null;
    }

    private RowStore rows() {
        try {
            return table.requireLoaded();
        } catch (TableNotReadyException ex) {
            throw new InvalidStateStoreException(ex.getMessage(), ex);
        }
    }

    /** Kafka's stores have a timestamp before each value. */
    private static byte[] stamped(byte[] stored, boolean typed) {
        byte[] row = typed
                ? KafkaView.marked(RowStore.rowIn(stored))
                : StoredRow.fromBytes(RowStore.rowIn(stored)).value();
        return ByteBuffer.allocate(Long.BYTES + row.length)
                .putLong(RowStore.timestampIn(stored))
                .put(row)
                .array();
    }

    private UnsupportedOperationException onlyItsTopic() {
        return new UnsupportedOperationException("The store '" + name + "' changes only through its topic");
    }
}
