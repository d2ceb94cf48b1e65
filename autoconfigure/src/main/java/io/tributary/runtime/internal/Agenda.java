package io.tributary.runtime.internal;

import io.tributary.internal.storage.StoredFormat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** What is due at which time, in the part of a store whose keys have one prefix. Entries outlast a crash, and take no memory. */
public final class Agenda {

    /** The time of what is not on the agenda. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final byte[] ENTRY =
            new StoredFormat("entry of an agenda", 1).writer().toBytes();

    private final KeyValueStore<byte[], byte[]> store;
    private final byte[] prefix;
    /** Nothing comes before this key. A search that starts there does not wade through what has been deleted. */
    private byte[] start;

    private long earliest = Long.MIN_VALUE;

    /** The store should have no cache, as Kafka copies that for each search. */
    public Agenda(KeyValueStore<byte[], byte[]> store, byte[] prefix) {
        this.store = store;
        this.prefix = prefix;
        this.start = prefix;
    }

    /** Nothing is due before this time. */
    public long earliest() {
        return earliest;
    }

    /** Either time may be {@link #NEVER}. Returns whether {@link #earliest} has become earlier. */
    public boolean move(byte[] subject, long from, long to) {
        if (from != NEVER) {
            store.put(keyOf(from, subject), null);
        }
        if (to == NEVER) {
            return false;
        }
        byte[] key = keyOf(to, subject);
        store.put(key, ENTRY);
        start = Arrays.compareUnsigned(key, start) < 0 ? key : start;
        long before = earliest;
        earliest = Math.min(earliest, to);
        return earliest < before;
    }

    /** The first few entries up to a time, in order. They stay until they are moved. */
    public List<Entry> dueBy(long time, int most) {
        List<Entry> due = new ArrayList<>();
        if (time < earliest) {
            return due;
        }
        earliest = NEVER;
        try (KeyValueIterator<byte[], byte[]> entries = store.range(start, keyOf(NEVER, new byte[0]))) {
            while (due.size() < most && entries.hasNext()) {
                byte[] key = entries.next().key;
                long at = ByteBuffer.wrap(key).getLong(prefix.length) ^ Long.MIN_VALUE;
                if (due.isEmpty()) {
                    start = key;
                    earliest = at;
                }
                if (at > time) {
                    break;
                }
                due.add(new Entry(at, Arrays.copyOfRange(key, prefix.length + Long.BYTES, key.length)));
            }
        }
        return due;
    }

    private byte[] keyOf(long time, byte[] subject) {
        return ByteBuffer.allocate(prefix.length + Long.BYTES + subject.length)
                .put(prefix)
                .putLong(time ^ Long.MIN_VALUE)
                .put(subject)
                .array();
    }

    /** One thing that is due. */
    public record Entry(long time, byte[] subject) {}
}
