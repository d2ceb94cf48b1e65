package io.tributary.runtime.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.plan.internal.RetrySettings;
import org.jspecify.annotations.Nullable;

/** How one record has failed so far, which decides whether and when it is tried again. */
final class Retries {

    static final long GIVE_UP = -1;

    private static final int SUSPECT_ATTEMPTS = 4;

    private int retries;
    private Outage.@Nullable Tally atFirstFailure;
    private int failuresAlone;

    /** The pause before the next attempt, or {@link #GIVE_UP}. The outage is null where no record can be held. */
    long pauseAfter(Outcome.Failed failed, StepTask task, @Nullable Outage outage) {
        RecordFailure failure = failed.failure();
        task.stats().incidents().failed(failure);
        if (failed.isOutage()) {
            return outage == null ? GIVE_UP : afterOutage(outage, failure, task.now());
        }
        RetrySettings settings = task.spec().settings().retry();
        boolean codeThrew = failure.reason() == DeadLetterReason.STEP_FAILED && failure.getCause() != null;
        if (!codeThrew || retries >= settings.maxRetries()) {
            return GIVE_UP;
        }
        long pause = settings.pauseMillis(retries++);
        return task.spec().calls().isOffThread() ? pause : task.thread().clock().retryPause(pause);
    }

    /**
     * A record that keeps failing while most others succeed is a bad one. That is never concluded of a serde, which may serve
     * the others from a cache.
     */
    private long afterOutage(Outage outage, RecordFailure failure, long now) {
        Outage.Tally first = atFirstFailure != null ? atFirstFailure : outage.recordFailed(now);
        atFirstFailure = first;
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
