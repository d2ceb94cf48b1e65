package io.tributary.table.internal.index;

import java.util.Arrays;

/**
 * Tells that an index has no such key, without a look at its store: a Bloom filter of two bytes a key, which grows in stages.
 * Most prefixes of a text are not keys, and caching each such miss would crowd out the rows.
 */
final class KeyFilter {
    static final long EMPTY = 0xCBF29CE484222325L;

    private static final int KEYS_PER_WORD = 4;

    private volatile long[][] stages;
    private long room;
    private volatile int longest;

    KeyFilter(long expected) {
        stages = new long[][] {newStage(expected)};
    }

    /** The hash of a key that is one byte longer. */
    static long extend(long hash, byte next) {
        return (hash ^ (next & 0xFF)) * 0x100000001B3L;
    }

    /** The length of the longest key. */
    int longest() {
        return longest;
    }

    /** For one thread at a time. */
    void add(byte[] key) {
        long hash = EMPTY;
        for (byte next : key) {
            hash = extend(hash, next);
        }
        longest = Math.max(longest(), key.length);
        long[][] all = stages;
        if (!mayHave(hash) && --room < 0) {
            all = Arrays.copyOf(all, all.length + 1);
            all[all.length - 1] = newStage(4L * KEYS_PER_WORD * all[all.length - 2].length);
            stages = all;
        }
        long[] words = all[all.length - 1];
        long mixed = mix(hash);
        words[(int) (mixed >>> 32) & (words.length - 1)] |= bits(mixed);
    }

    boolean mayHave(long hash) {
        long mixed = mix(hash);
        long bits = bits(mixed);
        for (long[] words : stages) {
            if ((words[(int) (mixed >>> 32) & (words.length - 1)] & bits) == bits) {
                return true;
            }
        }
        return false;
    }

    private long[] newStage(long keys) {
        int words = Integer.highestOneBit((int) Math.min(1 << 24, Math.max(1_024, keys / KEYS_PER_WORD))) * 2;
        room = (long) words * KEYS_PER_WORD;
        return new long[words];
    }

    private static long mix(long hash) {
        long mixed = (hash ^ (hash >>> 31)) * 0x9E3779B97F4A7C15L;
        return mixed ^ (mixed >>> 29);
    }

    private static long bits(long mixed) {
        return 1L << mixed | 1L << (mixed >>> 6) | 1L << (mixed >>> 12) | 1L << (mixed >>> 18) | 1L << (mixed >>> 24);
    }
}
