package io.tributary.command.internal.router;

import static java.util.Objects.requireNonNullElse;

import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.server.Outbox;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.config.StreamsDefaults;
import io.tributary.plan.internal.config.StreamsDefaultsCustomizer;
import io.tributary.plan.internal.config.WithoutDsl;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.StreamsConfig;

/** What this application does for responses, as the settings and the plan decide it. */
public record Routing(ResponseProperties properties, Plan<?> plan) implements StreamsDefaultsCustomizer {

    /** The topics whose tasks write to the outbox. */
    public List<String> responseSources() {
        return Stream.concat(
                        plan.steps().stream()
                                .filter(step -> step.step().outputs().contains(Outbox.OUTPUT))
                                .map(PlannedStep::sourceTopic),
                        Stream.of(properties.mappingTopic()).filter(topic -> hasRouter()))
                .toList();
    }

    boolean hasRouter() {
        return properties.isMapping() && requireNonNullElse(properties.router(), plan.writes(Outbox.OUTPUT));
    }

    @Override
    public void customize(StreamsDefaults defaults) {
        if (hasRouter() && defaults.pipeline().equals(PlannedStep.DEFAULT_PIPELINE)) {
            // A failure must not overtake the mapping of its command.
            WithoutDsl.takeBack(defaults, StreamsConfig.MAX_TASK_IDLE_MS_CONFIG);
            if (!defaults.isExactlyOnce()) {
                defaults.suggest(StreamsConfig.PRODUCER_PREFIX, ProducerConfig.LINGER_MS_CONFIG, 0);
            }
        }
    }
}
