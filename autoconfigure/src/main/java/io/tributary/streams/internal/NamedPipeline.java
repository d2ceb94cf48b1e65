package io.tributary.streams.internal;

import io.tributary.plan.internal.config.ConfiguredStreams;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.jspecify.annotations.Nullable;

/** A pipeline beside the default one. It has the clients of the default one's factory bean, and leaves its group as that does. */
final class NamedPipeline implements Pipeline {
    private final ConfiguredStreams config;
    private final Topology topology;
    private final Supplier<KafkaClientSupplier> clients;
    private final BooleanSupplier leavesGroup;
    private @Nullable KafkaStreams streams;

    NamedPipeline(
            ConfiguredStreams config,
            StreamsBuilder builder,
            Supplier<KafkaClientSupplier> clients,
            BooleanSupplier leavesGroup) {
        this.config = config;
        this.topology = builder.build(config.properties());
        this.clients = clients;
        this.leavesGroup = leavesGroup;
    }

    @Override
    public String name() {
        return config.pipeline();
    }

    @Override
    public Topology topology() {
        return topology;
    }

    @Override
    public KafkaStreams start(UnaryOperator<KafkaClientSupplier> decorate) {
        KafkaStreams started = new KafkaStreams(topology, config.properties(), decorate.apply(clients.get()));
        streams = started;
        started.start();
        return started;
    }

    @Override
    public boolean stop(Duration timeLeft) {
        KafkaStreams stopping = streams;
        streams = null;
        return stopping != null
                && stopping.close(CloseOptions.timeout(timeLeft.plusSeconds(1))
                        .withGroupMembershipOperation(
                                leavesGroup.getAsBoolean()
                                        ? CloseOptions.GroupMembershipOperation.LEAVE_GROUP
                                        : CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP));
    }
}
