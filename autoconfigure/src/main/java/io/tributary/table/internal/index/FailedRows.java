package io.tributary.table.internal.index;

import io.tributary.internal.Text;
import io.tributary.table.internal.store.Batch;
import io.tributary.table.internal.store.RowReading;
import io.tributary.table.internal.store.Storage;
import java.util.function.LongSupplier;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rows that one index lacks, because their mapper or deserializer has thrown. Those that met an outage are tried again, and
 * until they succeed the index is behind: any lookup might have found one of them.
 */
final class FailedRows {

    private static final Logger log = LoggerFactory.getLogger(FailedRows.class);
    private static final byte[] OUTAGE = {1};
    private static final byte[] BAD = {0};

    /** After the index has stopped waiting for one outage, another begins no sooner than this. */
    private static final long QUIET = 60_000;

    final Storage.Space space;
    private final String topic;
    private final RowReading reading;
    private final LongSupplier patience;
    private long all;
    private long pending;
    private volatile @Nullable Behind behind;

    /** @param patience the longest that any lookup waits for a row that met an outage, in milliseconds */
    FailedRows(Storage.Space space, String topic, RowReading reading, LongSupplier patience) {
        this.space = space;
        this.topic = topic;
        this.reading = reading;
        this.patience = patience;
    }

    /** Counts what an earlier run has left, as failures that are over. Trying them again tells how they stand. */
    void count(Storage storage) {
        storage.scan(space, new byte[0], (key, mark) -> {
            all++;
            pending += mark[0];
            return true;
        });
    }

    /** The outage that keeps rows out of the index, if it began less than so many milliseconds ago. */
    @Nullable
    Throwable outage(long now, long within) {
        Behind current = behind;
        return current != null && now - current.since() < within ? current.cause() : null;
    }

    boolean isWorthWaitingFor() {
        return outage(System.currentTimeMillis(), patience.getAsLong()) != null;
    }

    long pending() {
        return pending;
    }

    boolean has(Batch batch, Bytes key) {
        return all > 0 && batch.get(space, key) != null;
    }

    static boolean isPending(byte[] mark) {
        return mark[0] == OUTAGE[0];
    }

    /** Notes how an attempt at a row has ended. The failure is null if it succeeded. */
    void note(Batch batch, Bytes key, @Nullable Throwable failure, long now) {
        byte[] before = all == 0 ? null : batch.get(space, key);
        byte[] mark = failure == null ? null : reading.isOutage(failure) ? OUTAGE : BAD;
        all += (mark == null ? 0 : 1) - (before == null ? 0 : 1);
        pending += (mark == null ? 0 : mark[0]) - (before == null ? 0 : before[0]);
        if (mark != null || before != null) {
            batch.put(space, key, mark);
        }
        Behind current = behind;
        boolean isNew = before == null || !isPending(before) || current == null;
        if (failure != null && (mark == BAD || isNew)) {
            reading.unindexed(key.get(), failure);
        }
        if (failure != null
                && mark == OUTAGE
                && isNew
                && (current == null || now - current.since() > patience.getAsLong() + QUIET)) {
            log.warn(
                    "An index of the table '{}' is behind, as a dependency seems to be down: {}. Its rows are tried until they succeed.",
                    topic,
                    Text.cause(failure));
            behind = new Behind(now, failure);
        }
    }

    /** Comes after the batch has been written, or a lookup could miss a row that it no longer waits for. */
    void written() {
        if (pending == 0 && behind != null) {
            log.info("An index of the table '{}' has caught up", topic);
            behind = null;
        }
    }

    private record Behind(long since, Throwable cause) {}
}
