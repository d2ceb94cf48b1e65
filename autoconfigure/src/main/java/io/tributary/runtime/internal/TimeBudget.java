package io.tributary.runtime.internal;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Shares one stream thread between its timers and its input. After a slice, timers wait for a poll, and while there is input
 * they wait for as long as they have run. Those that had to wait go first.
 */
final class TimeBudget {

    private static final Duration SLICE = Duration.ofMillis(100);

    /** For all timers together, where no polls are seen: in a test driver, and under Kafka's "streams" group protocol. */
    private static final Duration WITHOUT_POLLS = Duration.ofSeconds(2);

    private final LongConsumer spending;
    private final Set<Timer> running = ConcurrentHashMap.newKeySet();
    private final Set<Timer> refused = new LinkedHashSet<>();
    private final Set<Timer> passedOver = new HashSet<>();
    private boolean seesPolls;
    private long spent;
    private Deadline rested = Deadline.after(Duration.ZERO);

    /** @param spending is told the nanoseconds of each run */
    TimeBudget(LongConsumer spending) {
        this.spending = spending;
    }

    void setRunning(Timer timer, boolean runs) {
        if (runs) {
            running.add(timer);
        } else {
            running.remove(timer);
        }
    }

    /** Runs the work if it is the timer's turn, and returns when the timer wants its next. */
    @Nullable
    Duration run(Timer timer, Function<Deadline, @Nullable Duration> work) {
        if (!seesPolls) {
            return work.apply(Deadline.after(WITHOUT_POLLS.dividedBy(Math.max(1, running.size()))));
        }
        if (!takeTurn(timer)) {
            return Timer.AT_ONCE;
        }
        long began = System.nanoTime();
        Duration next = work.apply(Deadline.after(SLICE));
        long took = System.nanoTime() - began;
        spending.accept(took);
        spent += took;
        rested = Deadline.after(Duration.ofNanos(spent));
        return next;
    }

    void polled(boolean hasInput) {
        seesPolls = true;
        if (spent < SLICE.toNanos() || !hasInput || rested.hasPassed()) {
            spent = 0;
        }
    }

    /** A poll must not wait beyond the next timer. */
    Duration longestPoll(Duration wanted) {
        return running.stream()
                .map(Timer::interval)
                .filter(Objects::nonNull)
                .reduce(wanted, BinaryOperator.minBy(Comparator.naturalOrder()));
    }

    private boolean takeTurn(Timer timer) {
        if (spent >= SLICE.toNanos()) {
            refused.add(timer);
            return false;
        }
        Timer first = refused.isEmpty() ? timer : refused.iterator().next();
        // A timer that comes round again before the first one has come shows that the task of that one does not run.
        if (!first.equals(timer) && passedOver.add(timer)) {
            return false;
        }
        refused.remove(first);
        refused.remove(timer);
        passedOver.clear();
        return true;
    }
}
