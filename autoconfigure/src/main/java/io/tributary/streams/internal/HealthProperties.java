package io.tributary.streams.internal;

import io.tributary.internal.settings.Require;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * When the probes go down.
 *
 * @param rebalanceGrace How long a rebalance may last.
 * @param brokerGrace How long the broker may stay silent.
 * @param stallLimit How long a call or a stream thread may be stuck before liveness fails.
 */
@ConfigurationProperties("tributary.health")
public record HealthProperties(
        @DefaultValue("30s") Duration rebalanceGrace,
        @DefaultValue("10s") Duration brokerGrace,
        @DefaultValue("5m") Duration stallLimit) {

    public HealthProperties {
        Require.positive("rebalance-grace", rebalanceGrace);
        Require.atLeast("stall-limit in ms", 1_000, stallLimit.toMillis());
        Require.atLeast("broker-grace in ms", 2_000, brokerGrace.toMillis());
    }
}
