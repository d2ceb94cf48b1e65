package io.tributary.runtime.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.RecordId;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The records that have kept one step busy for longer than a transaction or a poll may last. Kafka throws such work away
 * and reads the record again, which would go on for ever.
 */
public final class OverlongRecords {

    /** Once may have been bad luck. */
    private static final int TOLERATED = 2;

    private static final Duration MEMORY = Duration.ofMinutes(30);

    private final Duration limit;
    private final Map<RecordId, Overruns> overruns = new ConcurrentHashMap<>();

    OverlongRecords(Duration limit) {
        this.limit = limit;
    }

    public Duration limit() {
        return limit;
    }

    public void add(SourceRecord source) {
        overruns.merge(
                source.id(),
                new Overruns(1, Deadline.after(MEMORY)),
                (before, now) -> new Overruns(before.count() + 1, now.forgotten()));
    }

    /** For a record that was slow through no fault of its own. */
    void excuse(SourceRecord source) {
        if (!overruns.isEmpty()) {
            overruns.remove(source.id());
        }
    }

    /** Throws a {@link RecordFailure} if the record must not be tried again. */
    void check(SourceRecord source) {
        if (overruns.isEmpty()) {
            return;
        }
        overruns.values().removeIf(one -> one.forgotten().hasPassed());
        Overruns found = overruns.get(source.id());
        if (found != null && found.count() >= TOLERATED) {
            throw new RecordFailure(
                    DeadLetterReason.STEP_FAILED,
                    "The record twice kept the stream thread for longer than the "
                            + limit.toMillis()
                            + " ms that Kafka allows. Give the step concurrency or a timeout, which take its calls off that thread",
                    null,
                    null);
        }
    }

    private record Overruns(int count, Deadline forgotten) {}
}
