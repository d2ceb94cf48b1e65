package io.tributary.view.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.table.internal.store.RocksStorage;
import io.tributary.table.internal.store.Storage;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

/**
 * The index from what a table announces to the rows that have looked it up. Entries are gathered in memory and go to disk in
 * bulk. None is ever removed, as a row that no longer depends on one only gets a needless look. A sweep builds it anew when the task
 * opens and when half of it is outdated, so it need not outlast a crash.
 */
final class Dependents {

    private static final int BYTES_OF_A_TRIGGER = 128;
    private static final long WORTH_A_SWEEP = 1 << 20;

    private final Path directory;
    private final Map<String, Object> streamsSettings;
    private final LongSupplier mostBytes;
    private Map<Long, Ids> gathered = new HashMap<>();
    private long gatheredBytes;
    private @Nullable Storage disk;
    private int spills;
    private long entered;
    private long outdated;

    Dependents(Path directory, Map<String, Object> streamsSettings, LongSupplier mostBytes) {
        this.directory = directory;
        this.streamsSettings = streamsSettings;
        this.mostBytes = mostBytes;
        clear();
    }

    void add(long trigger, Bytes id) {
        Ids ids = gathered.computeIfAbsent(trigger, unused -> new Ids());
        gatheredBytes += (ids.size == 0 ? BYTES_OF_A_TRIGGER : 0) + ids.add(id.get());
    }

    /** Ends the entries for lookups of this weight. */
    void entered(int weight) {
        entered += weight;
        if (gatheredBytes > mostBytes.getAsLong()) {
            spill();
        }
    }

    void outdate(int weight) {
        outdated += weight;
    }

    boolean isWorthRebuilding() {
        return outdated > WORTH_A_SWEEP && 2 * outdated > entered;
    }

    /** Gives the rows that have been entered so far, some perhaps twice, and then null. It must not be used after {@link #clear}. */
    Supplier<@Nullable Bytes> of(long trigger) {
        return new Scan(trigger);
    }

    void clear() {
        if (disk != null) {
            disk.close();
        }
        FileSystemUtils.deleteRecursively(directory.toFile());
        disk = null;
        gathered = new HashMap<>();
        gatheredBytes = 0;
        spills = 0;
        entered = 0;
        outdated = 0;
    }

    private void spill() {
        disk = disk != null
                ? disk
                : new RocksStorage(directory, directory.getFileName().toString(), streamsSettings);
        disk.load(
                Storage.Space.ROWS,
                gathered.entrySet().stream()
                        .sorted(Map.Entry.comparingByKey(Long::compareUnsigned))
                        .map(one -> new byte[][] {
                            keyOf(one.getKey(), spills), Arrays.copyOf(one.getValue().bytes, one.getValue().size)
                        })
                        .toList());
        spills++;
        gathered = new HashMap<>();
        gatheredBytes = 0;
    }

    private static byte[] keyOf(long trigger, int spill) {
        return ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .putLong(trigger)
                .putInt(spill)
                .array();
    }

    /** Each after its length. */
    private static final class Ids {
        byte[] bytes = {};
        int size;

        /** Returns by how much it has grown. */
        int add(byte[] id) {
            int before = bytes.length;
            int needed = size + Integer.BYTES + id.length;
            bytes = needed > before ? Arrays.copyOf(bytes, needed + size / 2) : bytes;
            ByteBuffer.wrap(bytes, size, needed - size).putInt(id.length).put(id);
            size = needed;
            return bytes.length - before;
        }
    }

    private final class Scan implements Supplier<@Nullable Bytes> {
        private final long trigger;
        private final int end = spills;
        private int next;
        private ByteBuffer ids;

        Scan(long trigger) {
            Ids inMemory = gathered.getOrDefault(trigger, new Ids());
            this.trigger = trigger;
            this.ids = ByteBuffer.wrap(inMemory.bytes, 0, inMemory.size);
        }

        @Override
        public @Nullable Bytes get() {
            if (!ids.hasRemaining() && next < end) {
                byte[] from = keyOf(trigger, next);
                next = end;
                requireNonNull(disk).scan(Storage.Space.ROWS, from, this::take);
            }
            if (!ids.hasRemaining()) {
                return null;
            }
            byte[] id = new byte[ids.getInt()];
            ids.get(id);
            return Bytes.wrap(id);
        }

        private boolean take(byte[] key, byte[] value) {
            ByteBuffer found = ByteBuffer.wrap(key);
            if (found.getLong() == trigger && found.getInt(Long.BYTES) < end) {
                next = found.getInt() + 1;
                ids = ByteBuffer.wrap(value);
            }
            return false;
        }
    }
}
