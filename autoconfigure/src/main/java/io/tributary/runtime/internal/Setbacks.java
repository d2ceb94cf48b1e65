package io.tributary.runtime.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.plan.internal.RetrySettings;
import org.jspecify.annotations.Nullable;

/** How one held record has failed so far, which decides whether and when it is tried again. */
final class Setbacks {

    static final long GIVE_UP = -1;

    private static final int SUSPECT_ATTEMPTS = 4;

    private int retries;
    private Outage.@Nullable Tally atFirstFailure;
    private int failuresAlone;

    /** The pause before a retry, or {@link #GIVE_UP}. */
    long afterFailure(RetrySettings settings) {
        return retries < settings.maxRetries() ? settings.pauseMillis(retries++) : GIVE_UP;
    }

    /**
     * The same after what looks like an outage. A record that keeps failing while most others succeed is a bad one. That is
     * never concluded of a serde, which may serve the others from a cache.
     */
    long afterOutage(Outage outage, RecordFailure failure, long now) {
        Outage.Tally first = atFirstFailure;
        if (first == null) {
            first = outage.recordFailed(now);
            atFirstFailure = first;
        }
        Outage.Tally since = outage.tallySince(first);
        if (outage.hasLastedTooLong(first.time(), now)) {
            return GIVE_UP;
        }
        if (outage.isDown(now) || since.successes() == 0) {
            failuresAlone = 0;
            outage.begin(failure, now);
            return 0;
        }
        boolean isBad = ++failuresAlone >= SUSPECT_ATTEMPTS
                && failure.reason() == DeadLetterReason.STEP_FAILED
                && since.successes() > 2 * since.failedRecords();
        return isBad ? GIVE_UP : Outage.pauseMillis(failuresAlone - 1);
    }
}
