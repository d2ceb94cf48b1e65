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
 * @param batch the most records in one call, or 0 if the code takes single records
 * @param linger how long such a call waits to fill
 */
public record CallPolicy(
        int concurrency,
        @Nullable Duration timeout,
        boolean returnsStage,
        Duration maxOutage,
        int batch,
        Duration linger) {

    public static final Duration LINGER = Duration.ofMillis(50);

    public static final CallPolicy PLAIN = new CallPolicy(0, null, false, Duration.ZERO, 0, LINGER);

    private static final int MAX_CONCURRENCY = 100_000;
    private static final int MAX_BATCH = 10_000;

    public CallPolicy {
        Require.atLeast("concurrency", 0, concurrency);
        Assert.isTrue(concurrency <= MAX_CONCURRENCY, "concurrency must be at most " + MAX_CONCURRENCY);
        Require.notNegative("max-outage", maxOutage);
        Require.atLeast("batch", 0, batch);
        Assert.isTrue(batch <= MAX_BATCH, "batch must be at most " + MAX_BATCH);
        Require.notNegative("linger", linger);
        if (timeout != null) {
            Require.positive("timeout", timeout);
        }
        if (concurrency == 0 && (timeout != null || returnsStage || batch > 0)) {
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
