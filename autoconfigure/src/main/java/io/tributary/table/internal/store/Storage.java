package io.tributary.table.internal.store;

import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Sorted keys and values for one table. One thread writes; any may read. */
public interface Storage extends AutoCloseable {

    byte @Nullable [] get(Space space, byte[] key);

    void write(Batch batch);

    /** Adds many rows at once. Each is a key and a value, and they are sorted by key. */
    default void load(Space space, List<byte[][]> sorted) {
        Batch batch = new Batch(this);
        sorted.forEach(pair -> batch.put(space, Bytes.wrap(pair[0]), pair[1]));
        write(batch);
    }

    /** Visits entries in ascending order, starting at a key, for as long as the visitor returns true. */
    void scan(Space space, byte[] from, BiPredicate<byte[], byte[]> visitor);

    /** Exact in memory; RocksDB gives an estimate. */
    long count(Space space);

    /** Makes everything written so far outlast a crash. */
    default void flush(boolean waits) {}

    Set<Space> spaces();

    void create(Space space);

    void drop(Space space);

    @Override
    void close();

    /** A kind of entry, with keys of its own. Every table has these three, and each of its indexes adds some. */
    record Space(String name) {
        public static final Space NOTES = new Space("default");
        public static final Space ROWS = new Space("rows");
        public static final Space DELETES = new Space("deletes");
        public static final List<Space> OF_TABLE = List.of(NOTES, ROWS, DELETES);
    }
}
