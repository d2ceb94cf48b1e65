package io.tributary.command.internal.router;

import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.server.Outbox;
import io.tributary.command.internal.server.Responding;
import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.runtime.internal.StepThreads;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.LoggedStores;
import io.tributary.runtime.internal.records.PartitionedValue;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.streams.internal.StartContext;
import io.tributary.streams.internal.StreamsFeature;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Named;

/**
 * Adds the join of the mapping topic and the shared response topic, which feeds the outbox.
 *
 * <p>It cannot be a step. A step reads one topic, and this join needs both in one task. A step also has dead letters,
 * whereas the two topics are shared by all applications: a bad record there is nobody's to replay, so it is only
 * counted, and an application that just routes needs no dead-letter topic. No user code runs here, so there are no
 * hooks or retries to apply.
 */
public final class ResponseRouter implements StreamsFeature {

    private static final String NAME = "response_router";

    private final Routing routing;
    private final ResponseProperties properties;
    private final Responding responding;
    private final StepThreads threads;
    private final ConfiguredStreams streams;
    private final LoggedStores stores;

    public ResponseRouter(
            Routing routing,
            Responding responding,
            StepThreads threads,
            ConfiguredStreams streams,
            LoggedStores stores) {
        this.routing = routing;
        this.properties = routing.properties();
        this.responding = responding;
        this.threads = threads;
        this.streams = streams;
        this.stores = stores;
    }

    @Override
    public void assemble(StreamsBuilder builder) {
        if (routing.hasRouter()) {
            Sink outbox = new Sink(NAME + ".outbox", Outbox.OUTPUT.topic(streams.applicationId()), stores.limits());
            LoggedStore store = stores.create(NAME, State.Medium.DISK, streams);
            builder.addStateStore(store.builder()).stream(
                            List.of(properties.mappingTopic(), properties.sharedTopic()),
                            streams.consumed(NAME + ".source", Serdes.ByteArray(), Serdes.ByteArray()))
                    .process(
                            () -> new RouteJoin(responding, threads, streams.isExactlyOnce(), outbox, store),
                            Named.as(NAME),
                            NAME)
                    .to(outbox.topic(), PartitionedValue.produced(outbox.node()));
        }
    }

    @Override
    public List<TopicUse> topics() {
        return !routing.hasRouter()
                ? List.of()
                : Stream.of(properties.mappingTopic(), properties.sharedTopic())
                        .map(topic -> new TopicUse(topic, TopicUse.Role.ROUTING, "The response router"))
                        .toList();
    }

    @Override
    public void beforeStart(StartContext start) {
        if (!routing.hasRouter()) {
            return;
        }
        int mappings = start.topic(properties.mappingTopic()).partitions().size();
        int responses = start.topic(properties.sharedTopic()).partitions().size();
        if (mappings != responses) {
            throw new StartupException(
                    "The mapping topic '" + properties.mappingTopic() + "' has " + mappings
                            + " partitions and the shared response topic '" + properties.sharedTopic() + "' has "
                            + responses + ", so a response would not meet its mapping.",
                    "Give both the same number of partitions.");
        }
    }
}
