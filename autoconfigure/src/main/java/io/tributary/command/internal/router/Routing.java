package io.tributary.command.internal.router;

import static java.util.Objects.requireNonNullElse;

import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.server.Outbox;
import io.tributary.topology.internal.config.StreamsDefaults;
import io.tributary.topology.internal.config.StreamsDefaultsCustomizer;
import io.tributary.topology.internal.plan.Plan;
import io.tributary.topology.internal.plan.PlannedStep;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.StreamsConfig;

/** What this application does for responses, as the settings and the plan decide it. */
public record Routing(ResponseProperties properties, Plan<?> plan) implements StreamsDefaultsCustomizer {

    /** Whether anything in this application writes to the outbox. */
    public boolean usesOutbox() {
        return plan.writes(Outbox.OUTPUT) || hasRouter();
    }

    boolean hasRouter() {
        return properties.isMapping() && requireNonNullElse(properties.router(), plan.writes(Outbox.OUTPUT));
    }

    @Override
    public void customize(StreamsDefaults defaults) {
        if (hasRouter() && defaults.pipeline().equals(PlannedStep.DEFAULT_PIPELINE) && !defaults.isExactlyOnce()) {
            defaults.suggest(StreamsConfig.PRODUCER_PREFIX, ProducerConfig.LINGER_MS_CONFIG, 0);
        }
    }
}
