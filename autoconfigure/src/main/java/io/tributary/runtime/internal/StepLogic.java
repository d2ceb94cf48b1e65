package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.function.Consumer;

/** What a step does in one stream task. */
public interface StepLogic {

    /**
     * Makes one attempt at the record, and throws a {@link RecordFailure} if that fails. A retry starts from here again, so the
     * logic must have no effect before its last chance to fail.
     */
    Outcome process(StepRecord record);

    /** Stands before the runner, and so sees each record once, as it arrives and before any is held. */
    default Consumer<StepRecord> intake(Consumer<StepRecord> runner) {
        return runner;
    }

    /** Gives a result once more, for the replay of a later step's dead letter, and writes nothing. */
    default Outcome rebuild(StepRecord record) {
        return process(record);
    }

    /** Ends a record that is not tried again. */
    default void giveUp(StepTask task, StepRecord record, RecordFailure failure) {
        task.deadLetter(record, failure);
    }
}
