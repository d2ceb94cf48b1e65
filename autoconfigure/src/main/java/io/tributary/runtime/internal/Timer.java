package io.tributary.runtime.internal;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/**
 * Work that a task does between its records, within its thread's {@link TimeBudget}. The work keeps what is due in a store, so
 * it goes on after a crash. A timer that is stopped costs nothing, whereas Streams commits after every punctuation.
 */
public final class Timer {

    /** For work that has used up its slice, and is not done. */
    public static final Duration AT_ONCE = Duration.ofMillis(1);

    private final ProcessingContext context;
    private final TimeBudget budget;
    private final Function<Deadline, @Nullable Duration> work;
    private @Nullable Cancellable punctuator;
    private volatile @Nullable Duration interval;

    /** The work is told when it must pause, and returns when it wants to run again, or null to stop. */
    Timer(ProcessingContext context, TimeBudget budget, Function<Deadline, @Nullable Duration> work) {
        this.context = context;
        this.budget = budget;
        this.work = work;
    }

    /** Has the work run after this time at the latest. */
    public void within(Duration time) {
        Duration current = interval;
        if (current == null || time.compareTo(current) < 0) {
            set(time);
        }
    }

    public void stop() {
        set(null);
    }

    @Nullable
    Duration interval() {
        return interval;
    }

    private void set(@Nullable Duration next) {
        if (Objects.equals(next, interval)) {
            return;
        }
        if (punctuator != null) {
            punctuator.cancel();
        }
        interval = next;
        punctuator = next == null
                ? null
                : context.schedule(next, PunctuationType.WALL_CLOCK_TIME, unused -> set(budget.run(this, work)));
        budget.setRunning(this, next != null);
    }
}
