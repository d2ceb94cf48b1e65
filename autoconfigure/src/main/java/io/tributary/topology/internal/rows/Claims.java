package io.tributary.topology.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** The results of all rows that have produced one key. The key holds that of the latest, or of another once that has gone. */
final class Claims {

    private static final StoredFormat HEAD = new StoredFormat("claims to a key", 1);

    /** As long as the key of a claim, to check its size with. */
    static final byte[] ANY_KEY = new byte[2 * RowIds.LENGTH];

    private final KeyValueStore<byte[], byte[]> store;
    private final RowIds ids = new RowIds();

    Claims(LoggedStore store, StepTask task) {
        this.store = store.in(task.context());
    }

    byte[] idOf(String topic, byte[] key) {
        return ids.of(topic.getBytes(UTF_8), key);
    }

    /** Makes this the key's current claim. */
    void put(byte[] id, byte[] row, byte[] claim) {
        Head head = head(id);
        byte[] key = keyOf(id, row);
        boolean isCurrent = head != null && Arrays.equals(head.row(), row);
        if (!isCurrent) {
            setHead(id, row, head == null ? 1 : head.count() + (store.get(key) == null ? 1 : 0));
        }
        store.put(key, claim);
    }

    /** Returns whether the key's row changes by that. A key that nothing claims may still have one from before claims were kept. */
    boolean remove(byte[] id, byte[] row) {
        Head head = head(id);
        if (head == null || store.delete(keyOf(id, row)) == null) {
            return head == null;
        }
        boolean wasCurrent = Arrays.equals(head.row(), row);
        if (head.count() == 1) {
            store.put(id, null);
        } else {
            setHead(id, wasCurrent ? lastRow(id) : head.row(), head.count() - 1);
        }
        return wasCurrent;
    }

    byte @Nullable [] current(byte[] id) {
        Head head = head(id);
        return head == null ? null : store.get(keyOf(id, head.row()));
    }

    /** The elements of one row are withdrawn in ascending order, so the last claim is the one that lasts longest. */
    private byte[] lastRow(byte[] id) {
        byte[] last = new byte[RowIds.LENGTH];
        Arrays.fill(last, (byte) 0xFF);
        try (KeyValueIterator<byte[], byte[]> others =
                store.reverseRange(keyOf(id, new byte[RowIds.LENGTH]), keyOf(id, last))) {
            return Arrays.copyOfRange(others.next().key, RowIds.LENGTH, ANY_KEY.length);
        }
    }

    private @Nullable Head head(byte[] id) {
        byte[] stored = store.get(id);
        FrameReader frame = stored == null ? null : HEAD.reader(stored);
        return frame == null ? null : new Head(frame.bytes(), frame.int64());
    }

    private void setHead(byte[] id, byte[] row, long count) {
        store.put(id, HEAD.writer().bytes(row).int64(count).toBytes());
    }

    private static byte[] keyOf(byte[] id, byte[] row) {
        return ByteBuffer.allocate(ANY_KEY.length).put(id).put(row).array();
    }

    private record Head(byte[] row, long count) {}
}
