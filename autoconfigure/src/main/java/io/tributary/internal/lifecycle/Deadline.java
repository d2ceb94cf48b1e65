package io.tributary.internal.lifecycle;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A moment on the monotonic clock. */
public record Deadline(long nanos) {

    public static Deadline after(Duration duration) {
        return new Deadline(System.nanoTime() + TimeUnit.NANOSECONDS.convert(duration));
    }

    public boolean hasPassed() {
        return nanos - System.nanoTime() <= 0;
    }

    public Duration remaining() {
        return Duration.ofNanos(Math.max(0, nanos - System.nanoTime()));
    }

    /** Waits until the future has ended in any way, or the deadline passes. */
    public void await(Future<?> future) {
        try {
            future.get(remaining().toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | CancellationException | TimeoutException ex) {
            // The caller only needs the wait to be over.
        } catch (InterruptedException ex) {
            Thread.currentThread().interrupt();
        }
    }
}
