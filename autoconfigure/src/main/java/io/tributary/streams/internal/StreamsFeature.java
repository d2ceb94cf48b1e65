package io.tributary.streams.internal;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.lifecycle.Activity;
import java.util.List;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyDescription;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;

/** A bean that takes part in the life of Streams, beside the steps. Its methods are called in the order they stand here. */
public interface StreamsFeature extends Ordered {

    /** Called once all singletons exist, so the steps and hand-written DSL have been added. */
    default void assemble(StreamsBuilder builder) {}

    default List<TopicUse> topics() {
        return List.of();
    }

    default void verify(TopologyDescription topology) {}

    /** Lets the feature stand between Streams and its clients. */
    default KafkaClientSupplier decorate(KafkaClientSupplier clients) {
        return clients;
    }

    /** Called on each start, once the topics exist and before any state is opened. */
    default void beforeStart(StartContext start) {}

    /** Asked every few seconds: why Streams must be restarted, or null. */
    default @Nullable String restartReason(Cluster cluster) {
        return null;
    }

    /** Asked several times a second: what the feature's own threads are in the middle of. */
    default List<Activity> activities() {
        return List.of();
    }

    /** Called on each stop once Streams has closed, and after a start that failed. */
    default void afterStop() {}

    @Override
    default int getOrder() {
        return 0;
    }
}
