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
        return all == null || all.mayHave(KeyFilter.hash(key));
    }

    void written(byte[] key) {
        add(all, key);
        add(scanned, key);
    }

    void beginScan() {
        scanned = new KeyFilter(0);
        charge();
    }

    void found(byte[] key) {
        add(scanned, key);
    }

    void endScan() {
        all = scanned;
        scanned = null;
        charge();
    }

    void forget() {
        all = null;
        scanned = null;
        charge();
    }

    private void add(@Nullable KeyFilter filter, byte[] key) {
        if (filter != null) {
            filter.add(key);
            charge();
        }
    }

    private void charge() {
        long bytes = (all == null ? 0 : all.bytes()) + (scanned == null ? 0 : scanned.bytes());
        long more = bytes - charged;
        if (more != 0) {
            memory.add(more);
            charged = bytes;
            if (more > 0 && memory.isFull()) {
                forget();
            }
        }
    }
}
