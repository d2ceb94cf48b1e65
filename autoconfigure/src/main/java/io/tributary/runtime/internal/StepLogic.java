package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.records.StepRecord;

/** What a step does in one stream task. */
public interface StepLogic {

    /** Ends the record by emitting, dropping or holding it, or by throwing a {@link RecordFailure}. */
    void process(StepRecord record);

    /** Runs after a failure has been written as a dead letter. */
    default void failed(StepRecord record, RecordFailure failure) {}
}
