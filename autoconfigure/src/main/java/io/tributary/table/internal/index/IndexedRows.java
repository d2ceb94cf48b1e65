package io.tributary.table.internal.index;

import org.jspecify.annotations.Nullable;

/** What an index needs of the rows that it is over. */
public interface IndexedRows {
    /** Counts a lookup, and throws if the table is not ready for one. */
    void beginLookup();

    /** Counts a lookup that has to go to a store. */
    void countLoad();

    /** Whether one decoded row may serve several lookups. */
    boolean areShared();

    /** The row for a canonical key, straight from the store. */
    @Nullable
    Decoded read(byte[] key);

    /** Null if what is stored stands for a delete. */
    @Nullable
    Object decode(byte[] stored);

    /** A row, and the digest of its stored bytes. */
    record Decoded(Object row, long digest) {}
}
