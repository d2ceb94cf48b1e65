package io.tributary.streams.internal;

import java.time.Duration;
import java.util.function.UnaryOperator;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyDescription;

/** One Streams client that can be started and stopped again and again. */
interface Pipeline {
    String name();

    Topology topology();

    KafkaStreams start(UnaryOperator<KafkaClientSupplier> decorate);

    /** Whether Streams closed its stores in time. */
    boolean stop(Duration timeLeft);

    default boolean isEmpty() {
        TopologyDescription description = topology().describe();
        return description.subtopologies().isEmpty()
                && description.globalStores().isEmpty();
    }
}
