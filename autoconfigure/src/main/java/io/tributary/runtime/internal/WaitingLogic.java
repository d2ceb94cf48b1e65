package io.tributary.runtime.internal;

import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The logic of a step whose records can wait for something, as a join's do for their rows. */
public interface WaitingLogic extends StepLogic {

    /** How long a record waits, counted from its arrival. */
    Duration patience();

    /** For a record that cannot have its turn yet. It waits, unless it can be ended out of turn. */
    Outcome enqueue(StepRecord record);

    /** Whether what the record waits for is still missing. If so, {@link #pollWoken} returns the record once that may have changed. */
    boolean mustWait(HeldRecord held);

    @Nullable
    HeldRecord pollWoken();

    /** The record waits no longer. */
    void forget(HeldRecord held);

    /** As {@link #process}, for a record that was held. */
    Outcome resume(StepRecord record, HeldRecord held);
}
