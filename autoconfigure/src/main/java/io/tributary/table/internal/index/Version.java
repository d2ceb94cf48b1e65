package io.tributary.table.internal.index;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One row under one key of an index. Stored entries sort by that key, then from the latest start back, then by the table's key. */
final class Version {
    static final byte[] ALWAYS = {};

    /** The start of its range, inverted. */
    final byte[] from;

    final byte @Nullable [] until;
    final byte[] tableKey;
    final int rowBytes;

    /** Set by the first lookup that needs it. Any change to the row takes this object out of use. */
    volatile IndexedRows.@Nullable Decoded row;

    Version(byte[] from, byte @Nullable [] until, byte[] tableKey, int rowBytes) {
        this.from = from;
        this.until = until;
        this.tableKey = tableKey;
        this.rowBytes = rowBytes;
    }

    static Version read(byte[] storedKey, byte[] storedValue, int prefixLength) {
        ByteBuffer value = ByteBuffer.wrap(storedValue);
        int fromEnd = prefixLength + value.getInt();
        int rowBytes = value.getInt();
        return new Version(
                fromEnd == prefixLength ? ALWAYS : Arrays.copyOfRange(storedKey, prefixLength, fromEnd),
                value.hasRemaining() ? Arrays.copyOfRange(storedValue, value.position(), storedValue.length) : null,
                Arrays.copyOfRange(storedKey, fromEnd, storedKey.length),
                rowBytes);
    }

    /** Where the entries of a key begin that start no later than the given inverted moment. */
    static byte[] position(byte[] key, byte[] from, byte[] tableKey) {
        return ByteBuffer.allocate(key.length + Integer.BYTES + from.length + tableKey.length)
                .putInt(key.length)
                .put(key)
                .put(from)
                .put(tableKey)
                .array();
    }

    /** The index's key in a {@link #position}. */
    static byte[] keyIn(byte[] position) {
        return Arrays.copyOfRange(
                position,
                Integer.BYTES,
                Integer.BYTES + ByteBuffer.wrap(position).getInt());
    }

    byte[] storedValue() {
        return ByteBuffer.allocate(2 * Integer.BYTES + (until == null ? 0 : until.length))
                .putInt(from.length)
                .putInt(rowBytes)
                .put(until == null ? ALWAYS : until)
                .array();
    }

    boolean lastsPast(byte[] at) {
        return until == null || Arrays.compareUnsigned(at, until) < 0;
    }
}
