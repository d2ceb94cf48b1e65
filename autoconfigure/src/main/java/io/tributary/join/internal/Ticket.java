package io.tributary.join.internal;

import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** What is kept in memory of a parked record. */
final class Ticket {

    final long number;
    final long deadline;
    final @Nullable Bytes streamKey;
    final @Nullable Bytes mappedKey;

    /** The next record with the same stream key. */
    @Nullable
    Ticket next;

    Ticket(long number, long deadline, @Nullable Bytes streamKey, @Nullable Bytes mappedKey) {
        this.number = number;
        this.deadline = deadline;
        this.streamKey = streamKey;
        this.mappedKey = mappedKey;
    }
}
