package io.tributary.operations.internal;

import io.tributary.internal.Text;
import io.tributary.topology.internal.streams.StreamsStatus;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

/** Tells why the probes say what they say. */
public record StreamsHealth(StreamsStatus status) implements HealthIndicator {

    @Override
    public Health health() {
        StreamsStatus.Condition condition = status.condition();
        Status verdict = condition.isReady()
                ? Status.UP
                : condition == StreamsStatus.Condition.DEAD ? Status.DOWN : Status.OUT_OF_SERVICE;
        return Health.status(verdict)
                .withDetail("condition", Text.dashed(condition.name()))
                .build();
    }
}
