package io.tributary.internal;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that an instance may fill with one kind of thing, such as the records that are fetched ahead or held by steps.
 * Each topic, step or store draws on it through a share.
 */
public final class MemoryBudget {

    private final long limit;
    private final AtomicLong used = new AtomicLong();

    public MemoryBudget(long limit) {
        this.limit = limit;
    }

    public Share newShare() {
        return new Share();
    }

    /** Whether there is room for what could as well be kept on disk. */
    public boolean hasPlenty() {
        return used.get() < limit / 4 * 3;
    }

    /** One user's part. It is safe for any thread. */
    public final class Share {
        private final AtomicLong bytes = new AtomicLong();

        /** A negative number gives bytes back. */
        public void add(long more) {
            bytes.addAndGet(more);
            used.addAndGet(more);
        }

        /** A share is full when it has as much as is left, so no user can take all. An empty one may always take some. */
        public boolean isFull() {
            long own = bytes.get();
            return own > 0 && own >= limit - used.get();
        }

        public boolean hasRoomFor(long more) {
            return used.get() + more <= limit;
        }

        public boolean exceedsHalf() {
            return bytes.get() > limit / 2;
        }
    }
}
