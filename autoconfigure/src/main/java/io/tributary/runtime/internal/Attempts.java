package io.tributary.runtime.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.records.StepRecord;
import org.apache.kafka.common.errors.InterruptException;

/** Runs one step's logic on records in one task, and turns whatever happens into an {@link Outcome}. */
final class Attempts {

    private final StepTask task;
    private final StepLogic logic;
    private final boolean callsHere;

    Attempts(StepTask task, StepLogic logic, boolean callsHere) {
        this.task = task;
        this.logic = logic;
        this.callsHere = callsHere;
    }

    StepLogic logic() {
        return logic;
    }

    /** One attempt. It gives a {@link Outcome.Call} only if calls are made on other threads. */
    Outcome make(StepLogic part, StepRecord record) {
        try {
            task.failures().checkOverlong(record.source());
            Outcome outcome = switch (task.replayRole(record)) {
                case RUN -> part.process(record);
                case REBUILD, CARRY -> part.rebuild(record);
                case NONE -> throw ReplayRoutes.deadEnd();
            };
            return callsHere && outcome instanceof Outcome.Call call ? callHere(call) : outcome;
        } catch (RecordFailure failure) {
            // This is this step's own failure: a step that it forwards to has caught its own in this same method.
            return new Outcome.Failed(failure, task.failures().isOutage(failure));
        }
    }

    /** For a step that has nowhere to hold a record, and so must keep the thread during the pause before a retry. */
    void makeUntilEnded(StepRecord record) {
        Retries retries = null;
        while (make(logic, record) instanceof Outcome.Failed failed) {
            retries = retries != null ? retries : new Retries();
            long pause = retries.pauseAfter(failed, task, null);
            if (pause == Retries.GIVE_UP) {
                giveUp(record, failed.failure());
                return;
            }
            try {
                Thread.sleep(pause);
            } catch (InterruptedException ex) {
                throw new InterruptException(ex);
            }
        }
    }

    void giveUp(StepRecord record, RecordFailure failure) {
        logic.giveUp(task, record, failure);
    }

    private Outcome callHere(Outcome.Call call) {
        long start = System.nanoTime();
        Object result;
        try {
            result = RecordFailure.guard(
                    DeadLetterReason.STEP_FAILED, () -> task.tracing().call(call, task.bean()));
        } finally {
            task.stats().called(System.nanoTime() - start);
        }
        call.end().accept(result);
        return Outcome.Ended.RETURNED;
    }
}
