package io.tributary.topology.internal;

import io.tributary.deadletter.internal.RecordFailure;

/** What a step does in one stream task. */
public interface StepLogic {

    /** Ends the record by emitting, dropping or parking it, or by throwing a {@link RecordFailure}. */
    void process(Parcel parcel);

    /** Runs after a failure has been written as a dead letter. */
    default void failed(Parcel parcel, RecordFailure failure) {}
}
