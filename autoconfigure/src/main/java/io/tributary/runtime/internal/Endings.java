package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What becomes of a record in a step that can hold it, once an attempt is over: a call, a wait, a retry, or its end. */
final class Endings {

    private final StepTask task;
    private final Attempts attempts;
    private final Outage outage;
    private final DueRecords due;
    private final HeldRecords records;
    private final @Nullable CallsInFlight calls;
    private final @Nullable WaitingLogic waiting;

    /** Whether this task has the step's one probe under way. */
    boolean ownsProbe;

    Endings(
            StepTask task,
            Attempts attempts,
            Outage outage,
            DueRecords due,
            HeldRecords records,
            @Nullable CallsInFlight calls) {
        this.task = task;
        this.attempts = attempts;
        this.outage = outage;
        this.due = due;
        this.records = records;
        this.calls = calls;
        task.onClose(() -> {
            if (ownsProbe) {
                outage.probeEnded(false, 0);
            }
        });
        this.waiting = attempts.logic() instanceof WaitingLogic logic ? logic : null;
    }

    /** For a record that has only just come, and must wait for its turn. */
    void queue(StepRecord record) {
        try {
            enqueue(record, null);
        } catch (RecordFailure cannotBeHeld) {
            endUnheld(record, cannotBeHeld);
        }
    }

    /** Does what an attempt has left to do. {@code held} is null for a record that has only just come. */
    void settle(StepRecord record, @Nullable HeldRecord held, Outcome outcome, boolean isProbe) {
        try {
            if (outcome instanceof Outcome.Call call) {
                requireNonNull(calls)
                        .submit(
                                List.of(held != null ? held : records.hold(call.record(), deadlineFromNow(), null)),
                                call,
                                isProbe);
                return;
            } else if (outcome instanceof Outcome.Wait wait) {
                await(held, wait);
            } else if (outcome instanceof Outcome.Failed failed) {
                retryOrGiveUp(record, held, failed);
            } else {
                if (outcome == Outcome.Ended.RETURNED) {
                    outage.succeeded(isProbe);
                }
                remove(held);
            }
        } catch (RecordFailure cannotBeHeld) {
            if (held == null) {
                endUnheld(record, cannotBeHeld);
            } else {
                attempts.giveUp(record, cannotBeHeld);
                remove(held);
            }
        }
        endProbe(isProbe, outcome instanceof Outcome.Failed failed && failed.isOutage());
    }

    /** A record that is too large for the store needs none, if it can be tried here and now. */
    private void endUnheld(StepRecord record, RecordFailure cannotBeHeld) {
        if (calls == null && waiting == null && !outage.isDown() && !records.hasKey(record.keyBytes())) {
            attempts.makeUntilEnded(record);
        } else {
            attempts.giveUp(record, cannotBeHeld);
        }
    }

    private void await(@Nullable HeldRecord held, Outcome.Wait wait) {
        HeldRecord.Awaited awaited = new HeldRecord.Awaited(wait.key());
        if (held == null) {
            enqueue(wait.record(), awaited);
        } else {
            records.setAwaited(held, wait.record(), awaited);
            due.add(held);
        }
    }

    private void retryOrGiveUp(StepRecord record, @Nullable HeldRecord held, Outcome.Failed failed) {
        Retries retries = held != null && held.retries != null ? held.retries : new Retries();
        long pause = retries.pauseAfter(failed, task, outage);
        if (pause == Retries.GIVE_UP) {
            attempts.giveUp(record, failed.failure());
            remove(held);
            return;
        }
        requireNonNull(task.failures().overlong()).excuse(record.source());
        due.catchingUp |= failed.isOutage();
        HeldRecord kept = held != null ? held : records.hold(record, deadlineFromNow(), null);
        kept.retries = retries;
        if (held != null || kept.line.hasOnlyOne()) {
            due.readyAfter(kept, pause, task.now());
        }
    }

    private void enqueue(StepRecord record, HeldRecord.@Nullable Awaited awaited) {
        HeldRecord held = records.hold(record, deadlineFromNow(), awaited);
        if (held.line.hasOnlyOne()) {
            due.add(held);
        }
    }

    private void remove(@Nullable HeldRecord held) {
        if (held != null) {
            records.remove(held);
            if (held.next != null && held.next.part == null) {
                due.add(held.next);
            }
        }
    }

    void endProbe(boolean isProbe, boolean failed) {
        if (isProbe) {
            ownsProbe = false;
            outage.probeEnded(failed, task.now());
        }
    }

    long deadlineFromNow() {
        return waiting == null ? task.now() : task.now() + waiting.patience().toMillis();
    }
}
