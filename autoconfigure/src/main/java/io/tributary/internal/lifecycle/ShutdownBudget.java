package io.tributary.internal.lifecycle;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One {@code tributary.shutdown-timeout}, shared by all stages of a shutdown. The first to ask starts the clock. */
public final class ShutdownBudget {

    private final Duration timeout;
    private @Nullable Deadline deadline;

    public ShutdownBudget(Duration timeout) {
        this.timeout = timeout;
    }

    public synchronized Deadline deadline() {
        if (deadline == null) {
            deadline = Deadline.after(timeout);
        }
        return deadline;
    }

    /** The deadline for a stage that deserves no more than {@code limit}. */
    public Deadline atMost(Duration limit) {
        return deadline().remaining().compareTo(limit) < 0 ? deadline() : Deadline.after(limit);
    }

    /** Called on each start, so that the next shutdown has the whole timeout again. */
    public synchronized void renew() {
        deadline = null;
    }
}
