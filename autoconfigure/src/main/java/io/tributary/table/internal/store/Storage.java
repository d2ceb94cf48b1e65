package io.tributary.table.internal.store;

import java.util.List;
import java.util.function.BiPredicate;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Sorted keys and values for one table. One thread writes; any may read. */
public interface Storage extends AutoCloseable {

    byte @Nullable [] get(Space space, byte[] key);

    void write(Batch batch);

    /** Adds many rows at once. Each is a key and a value, and they are sorted by key. */
    default void load(List<byte[][]> sorted) {
        Batch batch = new Batch(this);
        sorted.forEach(pair -> batch.put(Space.ROWS, Bytes.wrap(pair[0]), pair[1]));
        write(batch);
    }

    /** Visits entries in ascending order, starting at a key, for as long as the visitor returns true. */
    void scan(Space space, byte[] from, BiPredicate<byte[], byte[]> visitor);

    /** Exact in memory; RocksDB gives an estimate. */
    long count(Space space);

    /** Makes everything written so far outlast a crash. */
    default void flush() {}

    @Override
    void close();

    /** The kinds of entry, each with keys of its own. */
    enum Space {
        NOTES,
        ROWS,
        DELETES
    }
}
