package io.tributary.table.internal.cache;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A bounded map from bytes to decoded rows. A lookup spends most of its time waiting for memory, so a hit takes no lock, notes
 * nothing, and follows one pointer to an entry that has a short key within it.
 *
 * <p>A reader that races with a change may miss an entry, but never finds a wrong one.
 */
public final class RowCache {
    private static final int INLINE = 2 * Long.BYTES - 1;
    private static final int BYTES_PER_WEIGHT = 512;
    private static final int ADMIT_ONE_IN = 16;

    /** Keys that collide beyond this are not cached, so that no choice of keys makes lookups slow. */
    private static final int MAX_PROBES = 24;

    private final long maxWeight;
    private final CacheBudget budget;
    private volatile AtomicReferenceArray<@Nullable Entry> slots = new AtomicReferenceArray<>(64);
    private volatile long invalidations;
    private volatile long weight;
    private volatile long heap;
    private int size;
    private int hand;

    RowCache(long maxWeight, CacheBudget budget) {
        this.maxWeight = maxWeight;
        this.budget = budget;
    }

    public @Nullable Object get(byte[] key) {
        Entry entry = find(key);
        return entry == null ? null : entry.value;
    }

    public @Nullable Entry find(byte[] key) {
        long head = head(key);
        long tail = tail(key);
        AtomicReferenceArray<@Nullable Entry> table = slots;
        int mask = table.length() - 1;
        for (int slot = hash(head, tail), probes = 0; probes < MAX_PROBES; slot++, probes++) {
            Entry entry = table.get(slot & mask);
            if (entry == null) {
                return null;
            }
            if (entry.has(head, tail, key)) {
                return entry;
            }
        }
        return null;
    }

    /** To be taken before a row is read, and given to {@link #offer}. */
    public long stamp() {
        return invalidations;
    }

    /**
     * Keeps the value, unless anything was invalidated since the stamp. An eviction costs about what a hit saves, so a full cache
     * admits one value in sixteen. One that is asked for often still gets in soon.
     *
     * @param digest that of the row as it is stored
     * @param bytes the size of the key and the row as they are stored
     */
    public void offer(byte[] key, Object value, long digest, int bytes, long stamp) {
        boolean isFull = weight + weightOf(bytes) > maxWeight || budget.isSpent();
        if (weightOf(bytes) <= maxWeight
                && (!isFull || ThreadLocalRandom.current().nextInt(ADMIT_ONE_IN) == 0)) {
            add(
                    new Entry(head(key), tail(key), key.length > INLINE ? key.clone() : null, value, digest, bytes),
                    key,
                    stamp);
            budget.makeRoom();
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate")
    public synchronized void invalidate(byte[] key) {
        invalidations++;
        int slot = slotFor(slots, head(key), tail(key), key);
        if (slot >= 0 && slots.get(slot) != null) {
            removeAt(slot);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate")
    public synchronized void clear() {
        invalidations++;
        slots = new AtomicReferenceArray<>(64);
        budget.add(-heap);
        size = 0;
        weight = 0;
        heap = 0;
    }

    long heap() {
        return heap;
    }

    /** Slots are in the order of their hashes, so this takes rows at random. */
    synchronized boolean evictOne() {
        if (size == 0) {
            return false;
        }
        do {
            hand = (hand + 40_503)
                    & (slots.length() - 1); // an odd step reaches every slot, and leaves no crowded stretch
        } while (slots.get(hand) == null);
        removeAt(hand);
        return true;
    }

    private synchronized void add(Entry entry, byte[] key, long stamp) {
        if (stamp != invalidations) {
            return;
        }
        while (weight + weightOf(entry.bytes) > maxWeight) {
            evictOne();
        }
        if (size * 5L >= slots.length() * 2L) {
            grow();
        }
        put(slots, entry, key);
    }

    private void put(AtomicReferenceArray<@Nullable Entry> table, Entry entry, byte @Nullable [] key) {
        int slot = slotFor(table, entry.head, entry.tail, key);
        if (slot >= 0 && table.get(slot) == null) {
            table.set(slot, entry);
            count(entry, 1);
        }
    }

    private void grow() {
        AtomicReferenceArray<@Nullable Entry> larger = new AtomicReferenceArray<>(slots.length() * 2);
        for (int slot = 0; slot < slots.length(); slot++) {
            Entry entry = slots.get(slot);
            if (entry != null) {
                count(entry, -1);
                put(larger, entry, entry.whole);
            }
        }
        slots = larger;
    }

    /** Closes the gap with later entries that probing would no longer reach. */
    private void removeAt(int slot) {
        AtomicReferenceArray<@Nullable Entry> table = slots;
        int mask = table.length() - 1;
        count(requireNonNull(table.get(slot)), -1);
        int gap = slot;
        table.set(gap, null);
        for (int next = (gap + 1) & mask; table.get(next) != null; next = (next + 1) & mask) {
            Entry entry = requireNonNull(table.get(next));
            if (((next - hash(entry.head, entry.tail)) & mask) >= ((next - gap) & mask)) {
                table.set(gap, entry);
                table.set(next, null);
                gap = next;
            }
        }
    }

    /** Only under the lock. A decoded row takes about three times its JSON, beside its entry. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    private void count(Entry entry, int sign) {
        long estimate = sign * (72 + 3L * entry.bytes);
        size += sign;
        weight += (long) sign * weightOf(entry.bytes);
        heap += estimate;
        budget.add(estimate);
    }

    /** The slot that has the key, or the free one for it, or -1. */
    private static int slotFor(
            AtomicReferenceArray<@Nullable Entry> table, long head, long tail, byte @Nullable [] key) {
        int mask = table.length() - 1;
        for (int slot = hash(head, tail), probes = 0; probes < MAX_PROBES; slot++, probes++) {
            Entry entry = table.get(slot & mask);
            if (entry == null || entry.has(head, tail, key)) {
                return slot & mask;
            }
        }
        return -1;
    }

    private static int weightOf(int bytes) {
        return 1 + bytes / BYTES_PER_WEIGHT;
    }

    /** The first eight bytes, or a hash of a long key. */
    private static long head(byte[] key) {
        long head = 0;
        boolean isLong = key.length > INLINE;
        for (int index = 0, end = isLong ? key.length : Math.min(key.length, Long.BYTES); index < end; index++) {
            head = head * (isLong ? 1_099_511_628_211L : 256) + (key[index] & 0xFF);
        }
        return head;
    }

    /** The other bytes and the length, or -1 for a long key. */
    private static long tail(byte[] key) {
        if (key.length > INLINE) {
            return -1;
        }
        long tail = 0;
        for (int index = Long.BYTES; index < key.length; index++) {
            tail = (tail << 8) | (key[index] & 0xFF);
        }
        return (tail << 8) | key.length;
    }

    private static int hash(long head, long tail) {
        long mixed = (head ^ (head >>> 29)) * 0x9E3779B97F4A7C15L + tail;
        return (int) (((mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L) >>> 33);
    }

    /**
     * What the cache has for one key.
     *
     * @param whole null for a key that the two numbers hold
     */
    public record Entry(long head, long tail, byte @Nullable [] whole, Object value, long digest, int bytes) {
        boolean has(long otherHead, long otherTail, byte @Nullable [] key) {
            return head == otherHead && tail == otherTail && (whole == null || Arrays.equals(whole, key));
        }
    }
}
