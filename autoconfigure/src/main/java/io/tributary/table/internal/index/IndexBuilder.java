package io.tributary.table.internal.index;

import io.tributary.table.internal.store.Batch;
import io.tributary.table.internal.store.RowStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.utils.Bytes;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** Fills an index from a table's store. One thread reads and decodes the rows while another sorts and writes their entries. */
final class IndexBuilder {

    private static final int CHUNK_BYTES = 16 << 20;
    private static final Duration OUTAGE_PAUSE = Duration.ofSeconds(1);

    /** After so many rows in a row have met an outage, it is not the rows' fault, and the build slows down. */
    private static final int SURELY_DOWN = 3;

    private final IndexStore store;
    private final BooleanSupplier isWanted;
    private final SimpleAsyncTaskExecutor writer = new SimpleAsyncTaskExecutor("tributary-index-");
    private CompletableFuture<Void> writing = CompletableFuture.completedFuture(null);
    private List<byte[][]> entries = new ArrayList<>();
    private List<byte[][]> byRow = new ArrayList<>();
    private Batch failures;
    private long chunkBytes;
    private int outagesInARow;

    IndexBuilder(IndexStore store, BooleanSupplier isWanted) {
        this.store = store;
        this.isWanted = isWanted;
        this.failures = new Batch(store.storage);
    }

    /** A scan keeps the storage from closing, so the user's code runs between the scans of pages. */
    void build() {
        store.empty();
        try {
            store.rows.rowsFrom(new byte[0]).forEachRemaining(row -> add(row.key, RowStore.rowIn(row.value)));
            handOver();
        } finally {
            writing.join();
        }
        store.setComplete(true);
    }

    private void add(byte[] tableKey, byte[] row) {
        long pending = store.failed.pending();
        List<IndexEntries.Entry> found = store.read(failures, Bytes.wrap(tableKey), row, System.currentTimeMillis());
        if (!isWanted.getAsBoolean() || Thread.currentThread().isInterrupted()) {
            throw new InterruptException("Stopped while an index was being built");
        }
        outagesInARow = store.failed.pending() > pending ? outagesInARow + 1 : 0;
        if (outagesInARow > SURELY_DOWN && store.failed.isWorthWaitingFor()) {
            LockSupport.parkNanos(OUTAGE_PAUSE.toNanos());
        }
        found.forEach(
                entry -> collect(entries, entry.storedKey(), entry.version().storedValue()));
        if (found.isEmpty()) {
            chunkBytes += tableKey.length + 64;
        } else {
            collect(byRow, tableKey, IndexStore.toBytes(found));
        }
        if (chunkBytes > CHUNK_BYTES) {
            handOver();
        }
    }

    private void collect(List<byte[][]> chunk, byte[] key, byte[] value) {
        chunk.add(new byte[][] {key, value});
        chunkBytes += key.length + value.length + 64;
    }

    private void handOver() {
        List<byte[][]> unsorted = entries;
        List<byte[][]> sorted = byRow;
        store.storage.write(failures);
        entries = new ArrayList<>();
        byRow = new ArrayList<>();
        failures = new Batch(store.storage);
        chunkBytes = 0;
        writing.join();
        writing = CompletableFuture.runAsync(
                () -> {
                    unsorted.sort((one, other) -> Arrays.compareUnsigned(one[0], other[0]));
                    store.storage.load(store.entries, unsorted);
                    store.storage.load(store.byRow, sorted);
                },
                writer);
    }
}
