package io.tributary.runtime.internal;

import io.tributary.runtime.internal.records.StepRecord;
import org.jspecify.annotations.Nullable;

/** Logic that sees each record once, as it arrives and before any is held. */
public interface AdmittingLogic extends StepLogic {

    /** The record to go on with, or null if it has ended. A {@link RecordFailure} ends it too, with no retry. */
    @Nullable
    StepRecord admit(StepRecord record);
}
