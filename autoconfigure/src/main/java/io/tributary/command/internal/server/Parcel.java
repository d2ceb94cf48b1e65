package io.tributary.command.internal.server;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.header.Headers;

/** Responses from one partition that go to the dispatcher together. Once unpacked, it only knows whether they have all ended. */
public final class Parcel {

    /** Stands for the headers and the objects around a response's value. */
    public static final int OVERHEAD = 1024;

    private final long firstOffset;
    private final AtomicLong queuedBytes;
    private final AtomicInteger unfinished = new AtomicInteger();
    private List<Item> items = new ArrayList<>();
    private long bytes;

    Parcel(long firstOffset, AtomicLong queuedBytes) {
        this.firstOffset = firstOffset;
        this.queuedBytes = queuedBytes;
    }

    /** Takes a response as the outbox would have it. */
    public void add(byte[] entry, Headers headers) {
        items.add(new Item(entry, headers));
        unfinished.incrementAndGet();
        bytes += OVERHEAD + entry.length;
        queuedBytes.addAndGet(OVERHEAD + entry.length);
    }

    public List<Item> items() {
        return items;
    }

    /** Forgets the responses, and gives back the room that they have in the queue. */
    public void release() {
        items = List.of();
        queuedBytes.addAndGet(-bytes);
        bytes = 0;
    }

    /** One of the responses has been delivered, or given up. */
    public void endOne() {
        unfinished.decrementAndGet();
    }

    long firstOffset() {
        return firstOffset;
    }

    boolean isFinished() {
        return unfinished.get() == 0;
    }

    /** The bytes of an {@code OutboxEntry}, and the headers of its response. */
    public record Item(byte[] entry, Headers headers) {}
}
