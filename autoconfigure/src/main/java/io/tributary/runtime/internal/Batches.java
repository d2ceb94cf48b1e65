package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one task's held records into calls, and splits a call that fails. A call may have several records of one key. Each ends
 * only once it is the first of its key, so those behind one that is tried again are called again too.
 */
final class Batches {

    /** Prepared calls are on the heap, so one takes no more records once it has this many bytes. */
    private static final long MOST_BYTES = 8 << 20;

    private final StepTask task;
    private final Attempts attempts;
    private final DueRecords due;
    private final HeldRecords records;
    private final CallsInFlight calls;
    private final Outage outage;
    private final Endings endings;
    private final int size;
    private final long lingerMillis;

    /** The later steps may be slow, so the records of a call end one at a time, between looks at the clock. */
    private final Queue<Runnable> toEnd = new ArrayDeque<>();

    private int inCalls;

    Batches(
            StepTask task,
            Attempts attempts,
            DueRecords due,
            HeldRecords records,
            CallsInFlight calls,
            Outage outage,
            Endings endings) {
        this.task = task;
        this.attempts = attempts;
        this.due = due;
        this.records = records;
        this.calls = calls;
        this.outage = outage;
        this.endings = endings;
        this.size = task.spec().calls().batch();
        this.lingerMillis =
                task.thread().clock().linger(task.spec().calls().linger().toMillis());
    }

    boolean canFillCall(int held) {
        return held - inCalls >= size;
    }

    /** A call that is not full is made only when a thread is free for it, since it can grow till then. */
    boolean hasLingered() {
        return due.oldest().deadline + lingerMillis <= task.now() && calls.hasFreeThread();
    }

    /** Makes a call of this record and the next oldest. A probe goes alone. */
    void submit(HeldRecord oldest, boolean isProbe) {
        List<HeldRecord> all = new ArrayList<>();
        List<StepRecord> given = new ArrayList<>();
        Queue<HeldRecord> behind = new PriorityQueue<>(HeldRecord.BY_AGE);
        BulkCode code = null;
        int most = isProbe ? 1 : size;
        long bytes = 0;
        for (HeldRecord next = oldest;
                next != null;
                next = bytes < MOST_BYTES ? takeNext(behind, given.size(), most) : null) {
            Outcome.Part part = prepare(next, isProbe);
            if (part != null) {
                next.part = part;
                all.add(next);
                bytes += next.size;
                most = Math.min(most, next.mostInCall);
                if (part.code() != null) {
                    code = part.code();
                    given.add(part.record());
                }
                if (next.next != null) {
                    behind.add(next.next);
                }
            } else if (all.isEmpty()) {
                return;
            }
        }
        BulkCode bulk = requireNonNull(code);
        inCalls += all.size();
        calls.submit(all, new Outcome.Call(given.get(0), bean -> bulk.call(bean, given), result -> {}), isProbe);
    }

    /** Ends one record of a call that has been collected, and returns whether there was any. */
    boolean endOne() {
        Runnable next = toEnd.poll();
        if (next != null) {
            next.run();
        }
        return next != null;
    }

    void collect(AsyncCall call) {
        List<BulkCode> codes = call.held.stream()
                .map(held -> requireNonNull(held.part).code())
                .filter(Objects::nonNull)
                .toList();
        if (!call.result().called()) {
            giveBack(call, Integer.MAX_VALUE);
            return;
        }
        try {
            Object returned = calls.valueOf(call);
            Iterator<?> results = RecordFailure.guard(
                            DeadLetterReason.STEP_FAILED, () -> codes.get(0).split(returned, codes.size()))
                    .iterator();
            endEach(call, part -> {
                Object result = results.next();
                return () -> end(part, result);
            });
        } catch (RecordFailure failure) {
            failed(call, failure, codes.size());
        }
    }

    /** Splitting is no help against a dependency that is down, but a call that takes too long may be quick enough in halves. */
    private void failed(AsyncCall call, RecordFailure failure, int given) {
        boolean isOutage = task.failures().isOutage(failure);
        int half = (given + 1) / 2;
        if (given > 1 && isOutage && !outage.hasLastedTooLong(task.now(), task.now())) {
            outage.begin(failure, task.now());
            giveBack(call, call.held.get(0).mostInCall > size ? size : half); // whole at first, in case it is one
        } else if (given > 1 && !isOutage && (call.timedOut || !task.failures().looksLikeOutage(failure))) {
            giveBack(call, half);
        } else {
            endEach(call, part -> () -> new Outcome.Failed(failure, isOutage));
        }
    }

    private void giveBack(AsyncCall call, int mostInCall) {
        for (HeldRecord held : call.held) {
            held.mostInCall = Math.min(held.mostInCall, mostInCall);
            if (leaveCall(held)) {
                due.ready(held);
            }
        }
    }

    private void endEach(AsyncCall call, Function<Outcome.Part, Supplier<Outcome>> ofGiven) {
        for (HeldRecord held : call.held) {
            Outcome.Part part = requireNonNull(held.part);
            Supplier<Outcome> outcome = part.code() == null ? () -> end(part, null) : ofGiven.apply(part);
            toEnd.add(() -> {
                if (leaveCall(held)) {
                    task.thread().setWork(task.newWork(part.record().source(), null));
                    endings.settle(part.record(), held, outcome.get(), call.isProbe);
                }
            });
        }
    }

    /** Returns whether it is the first of its key. */
    private boolean leaveCall(HeldRecord held) {
        held.part = null;
        inCalls--;
        return held.line.beginsWith(held);
    }

    private Outcome end(Outcome.Part part, @Nullable Object result) {
        return attempts.make(
                record -> {
                    part.end().accept(result);
                    return part.code() == null ? Outcome.Ended.NOT_CALLED : Outcome.Ended.RETURNED;
                },
                part.record());
    }

    /** Null if the record has ended without a call, or must fail again when it is the first of its key. */
    private Outcome.@Nullable Part prepare(HeldRecord held, boolean isProbe) {
        StepRecord record = records.read(held);
        task.thread().setWork(task.newWork(record.source(), null));
        Outcome outcome = attempts.make(attempts.logic(), record);
        boolean isFirst = held.line.beginsWith(held);
        if (outcome instanceof Outcome.Part part && (part.code() != null || !isFirst)) {
            return part;
        }
        if (isFirst) {
            endings.settle(record, held, outcome instanceof Outcome.Part part ? end(part, null) : outcome, isProbe);
        }
        return null;
    }

    private @Nullable HeldRecord takeNext(Queue<HeldRecord> behind, int given, int most) {
        boolean isBehind = !behind.isEmpty() && (!due.hasReady() || behind.element().number < due.oldest().number);
        HeldRecord next = isBehind ? behind.element() : due.hasReady() ? due.oldest() : null;
        if (next == null || given >= Math.min(most, next.mostInCall) || outage.isDown()) {
            return null;
        }
        return isBehind ? behind.remove() : due.takeOldest();
    }
}
