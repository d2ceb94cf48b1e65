package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** When each held record that is the first of its key is tried: now, after a pause, or once what it waits for has come. */
final class DueRecords {

    private final KeyOrder order;
    private final @Nullable WaitingLogic logic;
    private final NavigableSet<HeldRecord> waiting = new TreeSet<>(HeldRecord.BY_AGE);
    private final Queue<HeldRecord> toCheck = new ArrayDeque<>();
    private final Queue<HeldRecord> untried = new PriorityQueue<>(HeldRecord.BY_AGE);
    private final Queue<HeldRecord> tried = new PriorityQueue<>(HeldRecord.BY_AGE);
    private final Queue<Delayed> delayed = new PriorityQueue<>(Comparator.comparingLong(Delayed::until));

    /** After an outage, new records queue until the held ones are out, which keeps the order of the source. */
    boolean catchingUp;

    DueRecords(KeyOrder order, @Nullable WaitingLogic logic) {
        this.order = order;
        this.logic = logic;
    }

    void add(HeldRecord first) {
        if (logic != null && first.awaited != null) {
            waiting.add(first);
            toCheck.add(first);
            order.setWaiting(first.line, true);
        } else {
            ready(first);
        }
    }

    void ready(HeldRecord held) {
        (held.retries == null ? untried : tried).add(held);
    }

    void readyAfter(HeldRecord held, long pause, long now) {
        delayed.add(new Delayed(held, now + pause));
        advanceTo(now);
    }

    void advanceTo(long now) {
        while (!delayed.isEmpty() && delayed.element().until() <= now) {
            ready(delayed.remove().held());
        }
    }

    boolean hasReady() {
        return hasUntried() || !tried.isEmpty();
    }

    boolean hasUntried() {
        return !untried.isEmpty();
    }

    HeldRecord oldest() {
        return withOldest().element();
    }

    HeldRecord takeOldest() {
        return withOldest().remove();
    }

    HeldRecord takeUntried() {
        return untried.remove();
    }

    /** Looks at one record that has begun to wait, has been woken or has reached its deadline. False if there is none. */
    boolean checkOne(long now) {
        if (logic == null) {
            return false;
        }
        HeldRecord begun = toCheck.poll();
        if (begun != null) {
            if (waiting.contains(begun) && (begun.deadline <= now || !logic.mustWait(begun))) {
                ready(endWait(begun));
            }
            return true;
        }
        HeldRecord due = logic.pollWoken();
        if (due == null && !waiting.isEmpty() && waiting.first().deadline <= now) {
            due = waiting.first();
        }
        if (due != null) {
            ready(endWait(due));
        }
        return due != null;
    }

    /** The record that has waited longest, with its deadline brought forward. */
    HeldRecord evict() {
        HeldRecord oldest = endWait(waiting.first());
        oldest.deadline = Long.MIN_VALUE;
        return oldest;
    }

    private Queue<HeldRecord> withOldest() {
        return (tried.isEmpty() || (hasUntried() && untried.element().number < tried.element().number))
                ? untried
                : tried;
    }

    private HeldRecord endWait(HeldRecord held) {
        waiting.remove(held);
        order.setWaiting(held.line, false);
        requireNonNull(logic).forget(held);
        return held;
    }

    private record Delayed(HeldRecord held, long until) {}
}
