package io.tributary.runtime.internal;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One stream thread, as its steps, its consumer and the watch on stalls see it. */
public final class ThreadState {

    /** Streams runs the punctuators of all of a thread's tasks before it commits, so together they must stay well inside a transaction. */
    private static final Duration PUNCTUATION = Duration.ofSeconds(2);

    private static final Duration WORK_BETWEEN_COMMITS = Duration.ofMillis(10);

    private final Thread thread;
    private final BooleanSupplier draining;
    private final LongSupplier nudged;
    private final List<Valve> valves = new CopyOnWriteArrayList<>();
    private final AtomicReference<@Nullable Work> work = new AtomicReference<>();
    private final Map<String, String> pausedWith = new HashMap<>();
    private final AtomicInteger processors = new AtomicInteger();

    private final Pace pace = new Pace();
    private @Nullable Runnable commit;
    private Deadline commitDue = Deadline.after(Duration.ZERO);

    /** Odd from the end of a poll until the start of the next. */
    private volatile long phase;

    ThreadState(Thread thread, BooleanSupplier draining, LongSupplier nudged) {
        this.nudged = nudged;
        this.thread = thread;
        this.draining = draining;
    }

    public Thread thread() {
        return thread;
    }

    /** Whether Streams is about to stop, so that nothing new may begin. */
    public boolean isDraining() {
        return draining.getAsBoolean();
    }

    public boolean isSimulated() {
        return nudged.getAsLong() >= 0;
    }

    /** The time that deadlines go by, given Kafka's. */
    public long timeAt(long systemTime) {
        return systemTime - Math.max(0, nudged.getAsLong());
    }

    /** Counts one more processor on this thread, until the result is run. */
    public Runnable join() {
        processors.incrementAndGet();
        return processors::decrementAndGet;
    }

    /** When scheduled work that one of this thread's processors starts now must pause. */
    public Deadline timeSlice() {
        return Deadline.after(PUNCTUATION.dividedBy(Math.max(1, processors.get())));
    }

    /** Returns the work that this interrupts, to be set again afterwards. */
    public @Nullable Work setWork(@Nullable Work next) {
        Work before = work.getPlain();
        work.setRelease(next);
        return before;
    }

    public @Nullable Work work() {
        return work.get();
    }

    /** A number that stays the same for as long as the thread does not poll, or -1 while it does. */
    public long round() {
        long now = phase;
        return now % 2 == 1 ? now : -1;
    }

    /**
     * Has the transaction committed as soon as the records at hand are done, so that one commit serves them all. A backlog
     * gets as much time as the last commit took, or slow brokers would leave it next to none. Only for this thread.
     */
    public void commitSoon(Runnable requestCommit) {
        if (commit == null) {
            commitDue = Deadline.after(Collections.max(List.of(WORK_BETWEEN_COMMITS, pace.lastCommit())));
        }
        commit = requestCommit;
    }

    /** Asks Streams for a commit if one is wanted, and either no records are at hand or it has waited long enough. */
    boolean requestCommit(BooleanSupplier isIdle) {
        Runnable wanted = commit;
        if (wanted == null || !(commitDue.hasPassed() || isIdle.getAsBoolean())) {
            return false;
        }
        commit = null;
        wanted.run();
        return true;
    }

    /** The task that asked may be about to close, and Streams commits then anyway. */
    void forgetCommit() {
        commit = null;
    }

    public Valve openValve(TopicPartition partition) {
        Valve valve = new Valve(partition);
        valves.add(valve);
        return valve;
    }

    public void close(Valve valve) {
        valves.remove(valve);
    }

    /** Whether a later step of the same task is full. A task opens its steps in the order of their chain. */
    public boolean isFullAfter(Valve valve) {
        return valves.stream()
                .skip(valves.indexOf(valve) + 1L)
                .anyMatch(later -> later.isFull() && later.partition().equals(valve.partition()));
    }

    /** Has a topic paused whenever another is, whose steps it feeds too. */
    public void pauseWith(String topic, String other) {
        pausedWith.put(topic, other);
    }

    boolean takes(TopicPartition partition) {
        for (Valve valve : valves) {
            if (valve.isFull()
                    && valve.partition().partition() == partition.partition()
                    && valve.partition()
                            .topic()
                            .equals(pausedWith.getOrDefault(partition.topic(), partition.topic()))) {
                return false;
            }
        }
        return !isDraining();
    }

    /** Results of calls are collected between polls, so a poll must not wait for long while any are due. */
    Duration patience(Duration wanted) {
        Duration shortest = wanted;
        for (Valve valve : valves) {
            Duration one = valve.patience();
            shortest = one != null && one.compareTo(shortest) < 0 ? one : shortest;
        }
        return shortest;
    }

    Pace pace() {
        return pace;
    }

    boolean hasCallsInFlight() {
        return thread.isAlive() && valves.stream().anyMatch(valve -> valve.patience() != null);
    }

    void polling(boolean begins) {
        long now = phase;
        phase = begins ? (now + 1) & ~1L : now | 1;
    }
}
