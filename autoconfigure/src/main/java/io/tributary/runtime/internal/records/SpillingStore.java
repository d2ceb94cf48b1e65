package io.tributary.runtime.internal.records;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.MemoryBudget;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * A store that much passes through, and that is mostly small. Its values are on the heap while there is room, and otherwise in
 * files. It is restored from its changelog at each start, so unlike RocksDB it costs a commit nothing, and an idle task no memory.
 */
final class SpillingStore implements KeyValueStore<Bytes, byte[]> {

    private static final long MOST_ON_HEAP = 8 << 20;

    /** So that a task with a few records does not open a file for each. */
    private static final long ALWAYS_ON_HEAP = 64 << 10;

    private final String name;
    private final MemoryBudget memory;
    private final MemoryBudget.Share share;
    private final Map<Bytes, Object> entries = new HashMap<>();
    private volatile @Nullable Path directory;
    private @Nullable SpillFile file;
    private long onHeap;

    private SpillingStore(String name, MemoryBudget memory) {
        this.name = name;
        this.memory = memory;
        this.share = memory.newShare();
    }

    static KeyValueBytesStoreSupplier supplier(String name, MemoryBudget memory) {
        return new CustomStoreSupplier(name, "in-memory", () -> new SpillingStore(name, memory));
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        directory = Path.of(String.valueOf(context.appConfigs().get(StreamsConfig.STATE_DIR_CONFIG)));
        context.register(root, (key, value) -> put(Bytes.wrap(key), value));
    }

    @Override
    public synchronized void put(Bytes key, byte @Nullable [] value) {
        SpillFile last = file;
        Object before = value == null ? entries.remove(key) : entries.put(key, place(value));
        release(before);
        emptyIfSparse(last);
        emptyIfSparse(before instanceof Spilled spilled ? spilled.file() : null);
    }

    @Override
    public synchronized byte @Nullable [] get(Bytes key) {
        Object entry = entries.get(key);
        return entry instanceof Spilled spilled
                ? spilled.file().read(spilled.start(), spilled.length())
                : (byte[]) entry;
    }

    /** In no order. */
    @Override
    public synchronized KeyValueIterator<Bytes, byte[]> all() {
        return new StoreIterator(List.copyOf(entries.keySet()).stream()
                .map(key -> KeyValue.pair(key, get(key)))
                .iterator());
    }

    @Override
    public synchronized byte @Nullable [] putIfAbsent(Bytes key, byte[] value) {
        byte[] before = get(key);
        put(key, before != null ? before : value);
        return before;
    }

    @Override
    public void putAll(List<KeyValue<Bytes, byte[]>> all) {
        all.forEach(entry -> put(entry.key, entry.value));
    }

    @Override
    public synchronized byte @Nullable [] delete(Bytes key) {
        byte[] before = get(key);
        put(key, null);
        return before;
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> range(Bytes from, Bytes to) {
        throw new UnsupportedOperationException("The store '" + name + "' keeps no order");
    }

    @Override
    public synchronized long approximateNumEntries() {
        return entries.size();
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
        return directory != null;
    }

    @Override
    public synchronized void close() {
        directory = null;
        entries.values().forEach(this::release);
        entries.clear();
    }

    private Object place(byte[] value) {
        if (onHeap + value.length <= ALWAYS_ON_HEAP || (onHeap < MOST_ON_HEAP && memory.hasPlenty())) {
            countOnHeap(value.length);
            return value;
        }
        file = file != null && file.hasRoom() ? file : new SpillFile(requireNonNull(directory));
        return new Spilled(file, file.append(value), value.length);
    }

    private void emptyIfSparse(@Nullable SpillFile old) {
        if (old != null && old.isSparse()) {
            entries.replaceAll((key, entry) -> {
                if (!(entry instanceof Spilled spilled && spilled.file().equals(old))) {
                    return entry;
                }
                Object moved = place(old.read(spilled.start(), spilled.length()));
                release(spilled);
                return moved;
            });
        }
    }

    private void release(@Nullable Object entry) {
        if (entry instanceof Spilled spilled) {
            spilled.file().release(spilled.length());
        } else if (entry instanceof byte[] value) {
            countOnHeap(-value.length);
        }
    }

    private void countOnHeap(int bytes) {
        onHeap += bytes;
        share.add(bytes);
    }

    private record Spilled(SpillFile file, int start, int length) {}
}
