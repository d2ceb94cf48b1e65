package io.tributary.runtime.internal;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeSet;

/** Where each held record that is the first of its key stands, unless its call is in flight. */
final class Turns {

    private final KeyOrder order;
    private final NavigableSet<HeldRecord> waiting = new TreeSet<>(HeldRecord.BY_AGE);
    private final Queue<HeldRecord> toCheck = new ArrayDeque<>();
    private final Queue<HeldRecord> untried = new PriorityQueue<>(HeldRecord.BY_AGE);
    private final Queue<HeldRecord> tried = new PriorityQueue<>(HeldRecord.BY_AGE);
    private final Queue<Delayed> delayed = new PriorityQueue<>(Comparator.comparingLong(Delayed::until));

    Turns(KeyOrder order) {
        this.order = order;
    }

    void ready(HeldRecord held) {
        (held.setbacks == null ? untried : tried).add(held);
    }

    void readyAt(HeldRecord held, long time) {
        delayed.add(new Delayed(held, time));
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

    HeldRecord takeOldest() {
        return (tried.isEmpty() || (hasUntried() && untried.element().number < tried.element().number)
                        ? untried
                        : tried)
                .remove();
    }

    HeldRecord takeUntried() {
        return untried.remove();
    }

    void await(HeldRecord held) {
        waiting.add(held);
        toCheck.add(held);
        order.setWaiting(held.line, true);
    }

    /** Looks at one record that has begun to wait, has been woken or has reached its deadline. False if there is none. */
    boolean checkOne(WaitingLogic logic, long now) {
        HeldRecord begun = toCheck.poll();
        if (begun != null) {
            if (waiting.contains(begun) && (begun.deadline <= now || !logic.mustWait(begun))) {
                ready(endWait(begun, logic));
            }
            return true;
        }
        HeldRecord due = logic.pollWoken();
        if (due == null && !waiting.isEmpty() && waiting.first().deadline <= now) {
            due = waiting.first();
        }
        if (due != null) {
            ready(endWait(due, logic));
        }
        return due != null;
    }

    /** The record that has waited longest, with its deadline brought forward. */
    HeldRecord evict(WaitingLogic logic) {
        HeldRecord oldest = endWait(waiting.first(), logic);
        oldest.deadline = Long.MIN_VALUE;
        return oldest;
    }

    private HeldRecord endWait(HeldRecord held, WaitingLogic logic) {
        waiting.remove(held);
        order.setWaiting(held.line, false);
        logic.forget(held);
        return held;
    }

    private record Delayed(HeldRecord held, long until) {}
}
