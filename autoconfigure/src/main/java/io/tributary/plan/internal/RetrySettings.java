package io.tributary.plan.internal;

import io.tributary.internal.settings.Require;
import java.time.Duration;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/**
 * How often a step's code is tried again before its record fails. The stream thread waits meanwhile, unless the step can hold the record.
 *
 * @param maxRetries Number of further attempts.
 * @param delay Pause before the first of them.
 * @param multiplier Factor by which each pause grows.
 * @param maxDelay Longest pause.
 */
public record RetrySettings(
        @DefaultValue("0") int maxRetries,
        @DefaultValue("100ms") Duration delay,
        @DefaultValue("2") double multiplier,
        @DefaultValue("1s") Duration maxDelay) {

    public static final RetrySettings NONE = new RetrySettings(0, Duration.ZERO, 1, Duration.ofSeconds(1));

    public RetrySettings {
        Require.atLeast("max-retries", 0, maxRetries);
        Require.atLeast("delay", 0, delay.toMillis());
        Require.positive("max-delay", maxDelay);
        Assert.isTrue(multiplier >= 1, "multiplier must be at least 1");
    }

    /** The pause before a retry, the first being number 0. */
    public long pauseMillis(int retry) {
        return (long) Math.min((double) maxDelay.toMillis(), delay.toMillis() * Math.pow(multiplier, retry));
    }

    /** Whether the pauses for one record add up to this limit. */
    public boolean canPauseFor(Duration limit) {
        long total = 0;
        for (int retry = 0; retry < maxRetries && !delay.isZero() && total < limit.toMillis(); retry++) {
            total += pauseMillis(retry);
        }
        return total >= limit.toMillis();
    }
}
