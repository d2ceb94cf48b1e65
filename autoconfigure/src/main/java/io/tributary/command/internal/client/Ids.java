package io.tributary.command.internal.client;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** Unique ids in the form of UUIDs. They count on from a random start, as a secure random number for each would take a lock. */
final class Ids {
    private final UUID start = UUID.randomUUID();
    private final AtomicLong count = new AtomicLong();

    String next() {
        return new UUID(start.getMostSignificantBits(), start.getLeastSignificantBits() + count.incrementAndGet())
                .toString();
    }
}
