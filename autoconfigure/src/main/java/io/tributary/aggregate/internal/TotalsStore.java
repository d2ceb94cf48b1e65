package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.HeaderSets;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The store of totals, which takes values of any size by cutting them into parts. All else that a group needs is kept here too,
 * under keys that no serde would give a group, so that an aggregate from an earlier release needs no new topic.
 */
final class TotalsStore {

    private static final byte[] RESERVED = {-1, 't', 'r', 'i', 'b', -1};
    /** Stands in place of a value's version byte. */
    private static final byte IN_PARTS = 127;

    private final LoggedStore logged;
    private final KeyValueStore<byte[], byte[]> store;
    /** The number of parts of each value that has been read or written and has any. */
    private final Map<Bytes, Integer> parts = new HashMap<>();

    TotalsStore(LoggedStore logged, StepTask task) {
        this.logged = logged;
        this.store = logged.in(task.context());
    }

    /** A key of one kind, for something that is no total. */
    static byte[] reserved(char kind, long number, byte[] subject) {
        return ByteBuffer.allocate(RESERVED.length + 1 + Long.BYTES + subject.length)
                .put(RESERVED)
                .put((byte) kind)
                .putLong(number)
                .put(subject)
                .array();
    }

    byte @Nullable [] get(byte[] key) {
        byte[] value = store.get(key);
        if (value == null || value[0] != IN_PARTS) {
            return value;
        }
        int count = ByteBuffer.wrap(value).getInt(1);
        parts.put(Bytes.wrap(key), count);
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        IntStream.range(0, count).forEach(part -> whole.writeBytes(store.get(reserved('p', part, key))));
        return whole.toByteArray();
    }

    /** A value that stands under the key must have been read before. */
    void put(byte[] key, byte @Nullable [] value) {
        int size = logged.limit().maxBytes() / 4;
        int count = value == null || logged.limit().fits(key, value, HeaderSets.empty())
                ? 0
                : (value.length - 1) / size + 1;
        Integer before = parts.isEmpty() ? null : parts.remove(Bytes.wrap(key));
        for (int part = 0; part < Math.max(count, before == null ? 0 : before); part++) {
            store.put(
                    reserved('p', part, key),
                    part < count
                            ? Arrays.copyOfRange(
                                    requireNonNull(value), part * size, Math.min(value.length, (part + 1) * size))
                            : null);
        }
        if (count > 0) {
            parts.put(Bytes.wrap(key), count);
        }
        store.put(
                key,
                count == 0
                        ? value
                        : ByteBuffer.allocate(1 + Integer.BYTES)
                                .put(IN_PARTS)
                                .putInt(count)
                                .array());
    }

    /** The subjects of one kind with the number 0, in order and from this one on. */
    List<byte[]> subjects(char kind, byte[] from, int most) {
        int start = reserved(kind, 0, new byte[0]).length;
        List<byte[]> found = new ArrayList<>();
        try (KeyValueIterator<byte[], byte[]> all =
                store.range(reserved(kind, 0, from), reserved(kind, 1, new byte[0]))) {
            while (found.size() < most && all.hasNext()) {
                byte[] key = all.next().key;
                found.add(Arrays.copyOfRange(key, start, key.length));
            }
        }
        return found;
    }
}
