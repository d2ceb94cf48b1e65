package io.tributary.command.internal.server;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** The way to the thread that sends responses, from the stream threads and from the reader of the outbox. */
public final class ResponseQueue {

    private final BlockingQueue<Parcel> parcels = new LinkedBlockingQueue<>();
    private final Inlet fromMemory = new Inlet();
    private final Inlet fromOutbox = new Inlet();
    private final long bytesPerInlet;
    private volatile boolean served;

    ResponseQueue(long maxBytes) {
        this.bytesPerInlet = Math.max(1, maxBytes / 2);
    }

    public Inlet fromMemory() {
        return fromMemory;
    }

    public Inlet fromOutbox() {
        return fromOutbox;
    }

    public boolean isEmpty() {
        return fromMemory.bytes.get() == 0 && fromOutbox.bytes.get() == 0;
    }

    public void post(Parcel parcel, Posted log) {
        log.add(parcel);
        parcels.add(parcel);
    }

    /** Null if none comes in that time. */
    public @Nullable Parcel poll(Duration wait) {
        try {
            return parcels.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException ex) {
            throw new InterruptException(ex);
        }
    }

    /** Ends the wait of a poll. */
    public void wake() {
        parcels.add(fromOutbox.newParcel(0));
    }

    /** Whether a thread takes from it. None does in a test driver, or while the dispatcher fails. */
    public boolean isServed() {
        return served;
    }

    public void setServed(boolean isServed) {
        served = isServed;
    }

    /** What is dropped never ends, and so is sent by the next owner of its partition. */
    public void clear() {
        for (Parcel left = parcels.poll(); left != null; left = parcels.poll()) {
            left.release();
        }
    }

    /** Each has room of its own, so that responses that wait for a slow transaction do not keep the outbox from being read. */
    public final class Inlet {

        private final AtomicLong bytes = new AtomicLong();

        /** What is added to it takes room from now on, until it is released. */
        public Parcel newParcel(long firstOffset) {
            return new Parcel(firstOffset, bytes);
        }

        public boolean hasRoom() {
            return served && bytes.get() < bytesPerInlet;
        }
    }
}
