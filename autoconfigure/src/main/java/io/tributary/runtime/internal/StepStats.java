package io.tributary.runtime.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.internal.Counts;
import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One step's counts on this instance: in + resumed = out + dead letters + drops + held + suspended. */
public final class StepStats {

    private final Counts<Event> events = new Counts<>(Event.class);
    private final Counts<DropReason> drops = new Counts<>(DropReason.class);
    private final Counts<DeadLetterReason> deadLetters = new Counts<>(DeadLetterReason.class);
    private final LongAdder held = new LongAdder();
    private final LongAdder inFlight = new LongAdder();
    private final LongAdder timers = new LongAdder();
    private final LongAdder calls = new LongAdder();
    private final LongAdder callNanos = new LongAdder();
    private final Map<Object, HotKey> hotKeys = new ConcurrentHashMap<>();
    private final Map<Object, HeldUp> heldGroups = new ConcurrentHashMap<>();
    private final Incidents incidents = new Incidents();
    private volatile @Nullable Deadline outageBegan;

    public Incidents incidents() {
        return incidents;
    }

    public Counts<Event> events() {
        return events;
    }

    public Counts<DropReason> drops() {
        return drops;
    }

    public Counts<DeadLetterReason> deadLetters() {
        return deadLetters;
    }

    public LongAdder held() {
        return held;
    }

    /** The timers that a handler has set, and whose commands it has not had yet. */
    public LongAdder timers() {
        return timers;
    }

    /** Calls that are running off the stream thread. */
    public LongAdder inFlight() {
        return inFlight;
    }

    /** How long the outage that the step is sitting out has lasted, or zero. */
    public Duration outage() {
        Deadline began = outageBegan;
        return began == null ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - began.nanos());
    }

    void setOutage(boolean begins) {
        outageBegan = begins ? Deadline.after(Duration.ZERO) : null;
    }

    void called(long nanos) {
        calls.increment();
        callNanos.add(nanos);
    }

    public LongAdder calls() {
        return calls;
    }

    public LongAdder callNanos() {
        return callNanos;
    }

    /** The key with the longest backlog, if any has a long one. */
    public Optional<HotKey> hotKey() {
        return hotKeys.values().stream().max(Comparator.comparingInt(HotKey::held));
    }

    void setHotKey(Object task, @Nullable HotKey hottest) {
        hotKeys.compute(task, (same, before) -> hottest);
    }

    /** The groups of an aggregate that have stopped at a change which fails. */
    public HeldUp heldGroups() {
        return new HeldUp(
                heldGroups.values().stream().mapToLong(HeldUp::count).sum(),
                heldGroups.values().stream()
                        .flatMap(task -> task.causes().entrySet().stream())
                        .sorted(Map.Entry.comparingByKey())
                        .limit(HeldUp.NAMED)
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, Map.Entry::getValue, (first, same) -> first, TreeMap::new)));
    }

    public void setHeldGroups(Object task, @Nullable HeldUp groups) {
        heldGroups.compute(task, (same, before) -> groups);
    }

    /** How many groups are held, and why the first few are. */
    public record HeldUp(long count, Map<String, String> causes) {
        public static final int NAMED = 10;
    }

    /** A key whose records come faster than they can be called one after another. */
    public record HotKey(String key, int held) {}

    /** The values of the {@code event} tag. Every step has a meter for each, whatever its kind. */
    public enum Event {
        IN,
        OUT,
        HIT,
        MISS,
        /** A held record came with a task that this instance took over. */
        RESUMED,
        /** A held record left with a task that this instance closed. */
        SUSPENDED,
        /** A held record gave up before its deadline, to make room. */
        EVICTED,
        /** A command was answered from memory. */
        DUPLICATE,
        /** An aggregate gave a total or a tombstone, or a step that flattens gave an element. */
        PUBLISHED
    }
}
