package io.tributary.runtime.internal;

import io.tributary.internal.MemoryBudget;
import io.tributary.internal.storage.KeyFilter;
import org.jspecify.annotations.Nullable;

/**
 * Spares a store the question for a key that it lacks, which RocksDB's Java binding answers through a C++ exception. It learns the
 * keys anew from each scan of the whole store. Until one has ended, and once it outgrows its memory, any key may be there.
 */
final class StoredKeys {

    private final MemoryBudget.Share memory;
    private @Nullable KeyFilter all;

    /** Those that the present scan has passed, or that have been written since it began. */
    private @Nullable KeyFilter scanned;

    private long charged;

    StoredKeys(MemoryBudget budget) {
        this.memory = budget.newShare();
    }

    boolean mayHave(byte[] key) {
        KeyFilter known = all;
        return known == null || known.mayHave(KeyFilter.hash(key));
    }

    void written(byte[] key) {
        all = with(all, key);
        charge();
        found(key);
    }

    void beginScan() {
        scanned = memory.hasRoomFor(KeyFilter.LEAST_BYTES) ? new KeyFilter(0) : null;
        charge();
    }

    void found(byte[] key) {
        scanned = with(scanned, key);
        charge();
    }

    /** @param isWhole whether the scan is sure to have passed every key */
    void endScan(boolean isWhole) {
        if (isWhole && scanned != null) {
            all = scanned;
        }
        scanned = null;
        charge();
    }

    void forget() {
        all = null;
        endScan(false);
    }

    /** Null if there is no room for the key, since a filter that lacks one is worse than none. */
    private @Nullable KeyFilter with(@Nullable KeyFilter filter, byte[] key) {
        if (filter == null || (filter.isFull() && !memory.hasRoomFor(filter.bytesOfNextStage()))) {
            return null;
        }
        filter.add(key);
        return filter;
    }

    private void charge() {
        long bytes = bytesOf(all) + bytesOf(scanned);
        if (bytes != charged) {
            memory.add(bytes - charged);
            charged = bytes;
        }
    }

    private static long bytesOf(@Nullable KeyFilter filter) {
        return filter == null ? 0 : filter.bytes();
    }
}
