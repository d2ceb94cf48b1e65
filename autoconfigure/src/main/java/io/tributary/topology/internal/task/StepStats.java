package io.tributary.topology.internal.task;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.internal.Counts;
import java.util.concurrent.atomic.LongAdder;

/** One step's counts on this instance: in + resumed = out + dead letters + drops + waiting + suspended. */
public final class StepStats {

    private final Counts<Event> events = new Counts<>(Event.class);
    private final Counts<DropReason> drops = new Counts<>(DropReason.class);
    private final Counts<DeadLetterReason> deadLetters = new Counts<>(DeadLetterReason.class);
    private final LongAdder waiting = new LongAdder();
    private final LongAdder calls = new LongAdder();
    private final LongAdder callNanos = new LongAdder();

    public Counts<Event> events() {
        return events;
    }

    public Counts<DropReason> drops() {
        return drops;
    }

    public Counts<DeadLetterReason> deadLetters() {
        return deadLetters;
    }

    public LongAdder waiting() {
        return waiting;
    }

    public LongAdder calls() {
        return calls;
    }

    public LongAdder callNanos() {
        return callNanos;
    }

    /** The values of the {@code event} tag. Every step has a meter for each, whatever its kind. */
    public enum Event {
        IN,
        OUT,
        HIT,
        MISS,
        /** A parked record came with a task that this instance took over. */
        RESUMED,
        /** A parked record left with a task that this instance closed. */
        SUSPENDED,
        /** A parked record gave up before its deadline, to make room. */
        EVICTED,
        /** A command was answered from memory. */
        DUPLICATE,
        /** An aggregate wrote a total or a tombstone. */
        PUBLISHED
    }
}
