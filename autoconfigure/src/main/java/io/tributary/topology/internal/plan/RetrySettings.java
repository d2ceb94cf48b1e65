package io.tributary.topology.internal.plan;

import io.tributary.internal.settings.Require;
import java.time.Duration;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.util.Assert;

/**
 * How often a step's code is tried again before its record fails. The stream thread waits meanwhile.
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

    public RetryTemplate template() {
        return new RetryTemplate(RetryPolicy.builder()
                .maxRetries(maxRetries)
                .delay(delay)
                .multiplier(multiplier)
                .maxDelay(maxDelay)
                .build());
    }

    /** Whether the pauses for one record add up to this limit. */
    public boolean canPauseFor(Duration limit) {
        double total = 0;
        double pause = delay.toMillis();
        for (int retry = 0; retry < maxRetries && pause > 0 && total < limit.toMillis(); retry++) {
            total += Math.min(pause, (double) maxDelay.toMillis());
            pause *= multiplier;
        }
        return total >= limit.toMillis();
    }
}
