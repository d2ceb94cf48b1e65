package io.tributary.internal.storage;

import java.util.Arrays;

/** Tells that a store has no such key, without a look at it: a Bloom filter of two bytes a key, which grows in stages. */
public final class KeyFilter {
    /** The hash of the empty key. */
    public static final long EMPTY = 0xCBF29CE484222325L;

    public static final int LEAST_BYTES = 16 << 10;

    private static final int KEYS_PER_WORD = 4;
    private static final int MOST_BYTES_OF_STAGE = 256 << 20;

    private volatile long[][] stages;
    private long room;
    private long bytes;
    private volatile int longest;

    public KeyFilter(long expected) {
        stages = new long[][] {newStage(Long.highestOneBit(expected) * 2 / KEYS_PER_WORD * Long.BYTES)};
    }

    public static long hash(byte[] key) {
        long hash = EMPTY;
        for (byte next : key) {
            hash = extend(hash, next);
        }
        return hash;
    }

    /** The hash of a key that is one byte longer. */
    public static long extend(long hash, byte next) {
        return (hash ^ (next & 0xFF)) * 0x100000001B3L;
    }

    /** The length of the longest key. */
    public int longest() {
        return longest;
    }

    /** What it takes of the heap, for the thread that adds. */
    public long bytes() {
        return bytes;
    }

    /** Whether a new key would add a stage. */
    public boolean isFull() {
        return room <= 0;
    }

    public long bytesOfNextStage() {
        return Math.min(MOST_BYTES_OF_STAGE, 4L * Long.BYTES * stages[stages.length - 1].length);
    }

    /** For one thread at a time. */
    public void add(byte[] key) {
        long hash = hash(key);
        if (key.length > longest) {
            longest = key.length;
        }
        long[][] all = stages;
        if (!mayHave(hash) && --room < 0) {
            all = Arrays.copyOf(all, all.length + 1);
            all[all.length - 1] = newStage(bytesOfNextStage());
            stages = all;
        }
        long[] words = all[all.length - 1];
        long mixed = mix(hash);
        words[(int) (mixed >>> 32) & (words.length - 1)] |= bits(mixed);
    }

    public boolean mayHave(long hash) {
        long mixed = mix(hash);
        long bits = bits(mixed);
        for (long[] words : stages) {
            if ((words[(int) (mixed >>> 32) & (words.length - 1)] & bits) == bits) {
                return true;
            }
        }
        return false;
    }

    private long[] newStage(long wantedBytes) {
        int words = (int) Math.min(MOST_BYTES_OF_STAGE, Math.max(LEAST_BYTES, wantedBytes)) / Long.BYTES;
        room = (long) words * KEYS_PER_WORD;
        bytes += (long) words * Long.BYTES;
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
