package io.tributary.table.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A key in a row cache. Most of a lookup's time is spent on CPU cache misses, so a key of up to 15 bytes is packed into
 * this object and needs no array. It also carries the size of its row, so that rows need no wrapper for that.
 */
final class RowKey implements Comparable<RowKey> {

    private static final int INLINE = 2 * Long.BYTES - 1;

    private final long head;
    private final long tail;
    private final byte @Nullable [] whole;
    private final int hash;

    /** The bytes of key and row. Set by the load that puts this key into the cache. */
    int weight;

    RowKey(byte[] bytes) {
        long first = 0;
        long second = 0;
        if (bytes.length <= INLINE) {
            second = bytes.length;
            for (int index = 0; index < bytes.length; index++) {
                if (index < Long.BYTES) {
                    first = (first << 8) | (bytes[index] & 0xFF);
                } else {
                    second |= (bytes[index] & 0xFFL) << (8 * (index - Long.BYTES + 1));
                }
            }
        }
        head = first;
        tail = second;
        whole = bytes.length <= INLINE ? null : bytes;
        hash = whole != null
                ? Arrays.hashCode(whole)
                : Long.hashCode((head * 0x9E3779B97F4A7C15L + tail) * 0x9E3779B97F4A7C15L);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowKey key && head == key.head && tail == key.tail && Arrays.equals(whole, key.whole);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** Keeps a hash table fast even if many keys collide. */
    @Override
    public int compareTo(RowKey other) {
        int order = head != other.head ? Long.compare(head, other.head) : Long.compare(tail, other.tail);
        return order != 0 ? order : Arrays.compare(whole, other.whole);
    }
}
