package io.tributary.topology.internal.streams;

import io.tributary.internal.settings.Require;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * When readiness goes down.
 *
 * @param rebalanceGrace How long a rebalance may last.
 * @param brokerGrace How long the broker may stay silent.
 */
@ConfigurationProperties("tributary.health")
public record HealthProperties(
        @DefaultValue("30s") Duration rebalanceGrace,
        @DefaultValue("10s") Duration brokerGrace) {

    public HealthProperties {
        Require.positive("rebalance-grace", rebalanceGrace);
        Require.atLeast("broker-grace in ms", 2_000, brokerGrace.toMillis());
    }
}
