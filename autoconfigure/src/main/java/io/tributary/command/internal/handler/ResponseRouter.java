package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNullElse;

import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.internal.Mistake;
import io.tributary.internal.TopicUse;
import io.tributary.internal.Types;
import io.tributary.topology.internal.Launch;
import io.tributary.topology.internal.Outlet;
import io.tributary.topology.internal.StepAssembly;
import io.tributary.topology.internal.StreamsDefaults;
import io.tributary.topology.internal.StreamsFeature;
import io.tributary.topology.internal.StreamsRuntime;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;

/** Adds the join of the mapping topic and the shared response topic, which feeds the outbox. */
public final class ResponseRouter implements StreamsFeature {

    static final String NAME = "response_router";

    private final ResponseProperties properties;
    private final ResponseStats stats;
    private final StepAssembly steps;
    private final StreamsRuntime runtime;

    public ResponseRouter(
            ResponseProperties properties, ResponseStats stats, StepAssembly steps, StreamsRuntime runtime) {
        this.properties = properties;
        this.stats = stats;
        this.steps = steps;
        this.runtime = runtime;
    }

    /** Whether anything in this application writes to the outbox. */
    public boolean usesOutbox() {
        return hasHandlers() || isActive();
    }

    @Override
    public void configure(StreamsDefaults defaults) {
        if (isActive() && !defaults.isExactlyOnce()) {
            defaults.suggest(StreamsConfig.PRODUCER_PREFIX, ProducerConfig.LINGER_MS_CONFIG, 0);
        }
    }

    @Override
    public void assemble(StreamsBuilder builder) {
        if (isActive()) {
            Outlet outbox = new Outlet(NAME + ".outbox", OutboxEntry.topicOf(runtime.applicationId()), runtime::limit);
            Outlet changelog = new Outlet(NAME, runtime.applicationId() + "-" + NAME + "-changelog", runtime::limit);
            builder.addStateStore(ExpiringStore.builder(NAME)).stream(
                            List.of(properties.mappingTopic(), properties.sharedTopic()),
                            runtime.consumed(NAME + ".source", Serdes.ByteArray(), Serdes.ByteArray()))
                    .process(() -> new RouteJoin(properties, stats, outbox, changelog), Named.as(NAME), NAME)
                    .to(
                            outbox.topic(),
                            Produced.<byte[], Object>with(Serdes.ByteArray(), Types.checked(Serdes.ByteArray()))
                                    .withName(outbox.node()));
        }
    }

    @Override
    public List<TopicUse> topics() {
        return !isActive()
                ? List.of()
                : Stream.of(properties.mappingTopic(), properties.sharedTopic())
                        .map(topic -> new TopicUse(topic, TopicUse.Role.ROUTING, "The response router"))
                        .toList();
    }

    @Override
    public void beforeStart(Launch launch) {
        if (!isActive()) {
            return;
        }
        int mappings = launch.topic(properties.mappingTopic()).partitions().size();
        int responses = launch.topic(properties.sharedTopic()).partitions().size();
        if (mappings != responses) {
            throw new Mistake(
                    "The mapping topic '" + properties.mappingTopic() + "' has " + mappings
                            + " partitions and the shared response topic '" + properties.sharedTopic() + "' has "
                            + responses + ", so a response would not meet its mapping.",
                    "Give both the same number of partitions.");
        }
    }

    private boolean isActive() {
        return properties.isMapping() && requireNonNullElse(properties.router(), hasHandlers());
    }

    private boolean hasHandlers() {
        return steps.planned().stream().anyMatch(HandlerStep.class::isInstance);
    }
}
