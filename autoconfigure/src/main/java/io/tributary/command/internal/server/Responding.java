package io.tributary.command.internal.server;

import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;

/** What everything that writes responses shares. */
public record Responding(ResponseProperties properties, ResponseStats stats, OutboxSlots slots, ResponseQueue queue) {

    public Responding(ResponseProperties properties, ResponseStats stats) {
        this(
                properties,
                stats,
                new OutboxSlots(),
                new ResponseQueue(properties.maxBuffered().toBytes() / 4));
    }
}
