package io.tributary.plan.internal;

import io.tributary.internal.settings.Require;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * How a step's code is called.
 *
 * @param concurrency the bound on calls in flight, or 0 for calls on the stream thread
 * @param returnsStage whether the code's result is a {@link CompletionStage}, which is waited for
 * @param maxOutage zero if an outage makes dead letters
 */
public record CallPolicy(int concurrency, @Nullable Duration timeout, boolean returnsStage, Duration maxOutage) {

    public static final CallPolicy PLAIN = new CallPolicy(0, null, false, Duration.ZERO);

    private static final int MAX_CONCURRENCY = 100_000;

    public CallPolicy {
        Require.atLeast("concurrency", 0, concurrency);
        Assert.isTrue(concurrency <= MAX_CONCURRENCY, "concurrency must be at most " + MAX_CONCURRENCY);
        Require.notNegative("max-outage", maxOutage);
        if (timeout != null) {
            Require.positive("timeout", timeout);
        }
        if (concurrency == 0 && (timeout != null || returnsStage)) {
            concurrency = 1;
        }
    }

    public boolean isOffThread() {
        return concurrency > 0;
    }

    public boolean sitsOutOutages() {
        return !maxOutage.isZero();
    }

    /** Whether the step needs a store to hold records in. */
    public boolean holds() {
        return isOffThread() || sitsOutOutages();
    }
}
