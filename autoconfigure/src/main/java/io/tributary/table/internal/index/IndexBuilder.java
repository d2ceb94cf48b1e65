package io.tributary.table.internal.index;

import io.tributary.table.internal.store.KeyOutageException;
import io.tributary.table.internal.store.RowStore;
import io.tributary.table.internal.store.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.errors.InterruptException;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** Fills an index from a table's store. One thread reads and decodes the rows while another sorts and writes their entries. */
final class IndexBuilder {
    private static final int CHUNK_BYTES = 16 << 20;
    private static final Duration OUTAGE_PAUSE = Duration.ofSeconds(1);

    private final IndexEntries entries;
    private final Storage storage;
    private final KeyFilter filter;
    private final SimpleAsyncTaskExecutor writer = new SimpleAsyncTaskExecutor("tributary-index-");
    private CompletableFuture<Void> writing = CompletableFuture.completedFuture(null);
    private List<byte[][]> chunk = new ArrayList<>();
    private long chunkBytes;

    IndexBuilder(IndexEntries entries, Storage storage, KeyFilter filter) {
        this.entries = entries;
        this.storage = storage;
        this.filter = filter;
    }

    void build(RowStore rows) {
        try {
            rows.forEach((tableKey, stored) -> patiently(tableKey, stored).forEach(this::add));
            handOver();
        } finally {
            writing.join();
        }
    }

    private List<IndexEntries.Entry> patiently(byte[] tableKey, byte[] stored) {
        while (true) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptException("Stopped while an index was being built");
            }
            try {
                return entries.of(tableKey, stored, true);
            } catch (KeyOutageException ex) {
                LockSupport.parkNanos(OUTAGE_PAUSE.toNanos());
            }
        }
    }

    private void add(IndexEntries.Entry entry) {
        byte[][] pair = {entry.storedKey(), entry.version().storedValue()};
        filter.add(entry.key());
        chunk.add(pair);
        chunkBytes += pair[0].length + pair[1].length + 64;
        if (chunkBytes > CHUNK_BYTES) {
            handOver();
        }
    }

    private void handOver() {
        List<byte[][]> full = chunk;
        chunk = new ArrayList<>();
        chunkBytes = 0;
        writing.join();
        writing = CompletableFuture.runAsync(
                () -> {
                    full.sort((one, other) -> Arrays.compareUnsigned(one[0], other[0]));
                    storage.load(full);
                },
                writer);
    }
}
