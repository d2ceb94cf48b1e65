package io.tributary.topology.internal;

import io.tributary.internal.Cluster;
import io.tributary.internal.TopicUse;
import java.util.List;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyDescription;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;

/** A part of Tributary that takes part in the life of Streams. The methods are called in the order they stand here. */
public interface StreamsFeature extends Ordered {

    default void configure(StreamsDefaults defaults) {}

    /** Called once all singletons exist, so hand-written DSL has been added. */
    default void assemble(StreamsBuilder builder) {}

    default List<TopicUse> topics() {
        return List.of();
    }

    default void verify(TopologyDescription topology) {}

    /** Called on each start, once the topics exist and before any state is opened. */
    default void beforeStart(Launch launch) {}

    /** Asked every few seconds: why Streams must be restarted, or null. */
    default @Nullable String restartReason(Cluster cluster) {
        return null;
    }

    /** Called on each stop once Streams has closed, and after a start that failed. */
    default void afterStop() {}

    @Override
    default int getOrder() {
        return 0;
    }
}
