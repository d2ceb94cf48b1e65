package io.tributary.runtime.internal;

import java.util.Comparator;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** What is kept in memory of a held record. The rest stays in the store until the record's turn. */
public final class HeldRecord {

    static final Comparator<HeldRecord> BY_AGE = Comparator.comparingLong(record -> record.number);

    /** Counts up in order of arrival. */
    final long number;

    final long storeKey;
    final int size;
    final KeyOrder.Line line;
    long deadline;

    @Nullable
    Awaited awaited;

    /** The next held record with the same stream key. */
    @Nullable
    HeldRecord next;

    /** Null until an attempt has failed. */
    @Nullable
    Retries retries;

    /** Not null while it is in a call with others. */
    Outcome.@Nullable Part part;

    /** The most records that it may share a call with, itself included. It shrinks as such calls fail. */
    int mostInCall = Integer.MAX_VALUE;

    /** The source that it shares with other elements, if it does. */
    SharedSources.@Nullable Shared source;

    HeldRecord(long number, long storeKey, int size, KeyOrder.Line line, long deadline, @Nullable Awaited awaited) {
        this.number = number;
        this.storeKey = storeKey;
        this.size = size;
        this.line = line;
        this.deadline = deadline;
        this.awaited = awaited;
    }

    /** The time at which the step gives up waiting. In one that waits for nothing, that is when the record came. */
    public long deadline() {
        return deadline;
    }

    /** Null if the step has not said yet what the record waits for. */
    public @Nullable Awaited awaited() {
        return awaited;
    }

    /**
     * What a record waits for, such as a table's row.
     *
     * @param key null if it only waits for its turn
     */
    public record Awaited(@Nullable Bytes key) {}
}
