package io.tributary.aggregate.internal;

import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.records.StepRecord;

/** One sort of totals of events, in one task. */
interface EventTotals {

    Outcome add(StepRecord record, EventChange change);

    /** Does what has fallen due for a total. All events that were written before that time have come. */
    default Outcome tick(StepRecord record, byte[] cell, Total total, long time) {
        return Outcome.Ended.NOT_CALLED;
    }
}
