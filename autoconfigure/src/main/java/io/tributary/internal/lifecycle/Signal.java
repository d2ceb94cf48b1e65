package io.tributary.internal.lifecycle;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Lets threads sleep until a condition holds. Whoever may have made it hold calls {@link #send()} afterwards. */
public final class Signal {

    public synchronized void send() {
        notifyAll();
    }

    /** False if the deadline passed first, or the thread was interrupted. */
    public synchronized boolean await(Deadline deadline, BooleanSupplier condition) {
        try {
            while (!condition.getAsBoolean()) {
                if (deadline.hasPassed()) {
                    return false;
                }
                TimeUnit.NANOSECONDS.timedWait(this, deadline.remaining().toNanos());
            }
            return true;
        } catch (InterruptedException ex) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
