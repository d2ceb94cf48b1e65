package io.tributary.topology.internal.holding;

import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** What is kept in memory of a held record. The rest stays in the store until the record is released. */
public final class HeldRecord {

    private final long number;
    private final long deadline;
    private final @Nullable Bytes streamKey;
    private final @Nullable Bytes awaitedKey;

    /** The next held record with the same stream key. */
    @Nullable
    HeldRecord next;

    HeldRecord(long number, long deadline, @Nullable Bytes streamKey, @Nullable Bytes awaitedKey) {
        this.number = number;
        this.deadline = deadline;
        this.streamKey = streamKey;
        this.awaitedKey = awaitedKey;
    }

    /** The wall-clock time at which the step gives up waiting. */
    public long deadline() {
        return deadline;
    }

    /** The key of what the record waits for, or null if it only waits for its turn. */
    public @Nullable Bytes awaitedKey() {
        return awaitedKey;
    }

    /** Its key in the store, which counts up in order of arrival. */
    long number() {
        return number;
    }

    @Nullable
    Bytes streamKey() {
        return streamKey;
    }
}
