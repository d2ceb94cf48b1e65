package io.tributary.test.internal;

import io.tributary.runtime.internal.StepStats;
import io.tributary.serde.internal.Codecs;
import io.tributary.streams.internal.CaughtUp;
import io.tributary.streams.internal.TributaryStreamsFactoryBean;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepWiring;
import io.tributary.view.internal.Views;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyDescription;
import org.springframework.context.ApplicationContext;

/** The parts of the application under test. Each is asked for on use, since some are themselves built from the kit's beans. */
record Application(ApplicationContext context) {
    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    Map<String, Topology> topologies() {
        return bean(TributaryStreamsFactoryBean.class).topologies();
    }

    /** The topics that a topology reads, but for its repartition topics. */
    static Set<String> inputsOf(Topology topology) {
        return nodesOf(topology)
                .flatMap(node -> node instanceof TopologyDescription.Source source && source.topicSet() != null
                        ? source.topicSet().stream()
                        : Stream.empty())
                .filter(topic -> !topic.endsWith("-repartition"))
                .collect(Collectors.toSet());
    }

    /** Every topic that a step, a table or hand-written DSL reads or writes. */
    SortedSet<String> topics() {
        SortedSet<String> topics = new TreeSet<>();
        for (Topology topology : topologies().values()) {
            topics.addAll(inputsOf(topology));
            nodesOf(topology).forEach(node -> {
                if (node instanceof TopologyDescription.Sink sink
                        && sink.topic() != null
                        && !sink.topic().endsWith("-repartition")) {
                    topics.add(sink.topic());
                }
            });
        }
        bean(Codecs.class).descriptions().keySet().stream()
                .filter(use -> use.part().equals("response"))
                .forEach(use -> topics.add(use.topic()));
        return topics;
    }

    /** Changes whenever a step does anything. */
    List<Long> activity() {
        return bean(StepWiring.class).nodes().stream()
                .map(StepNode::stats)
                .flatMap(stats -> Stream.of(
                        stats.events().get(StepStats.Event.IN),
                        stats.events().get(StepStats.Event.PUBLISHED),
                        stats.calls().sum(),
                        stats.held().sum()))
                .toList();
    }

    /** Whether a step may have work that only a timer does. */
    boolean needsTimers() {
        return bean(Views.class).exist()
                || bean(CaughtUp.class).isUsed()
                || bean(StepWiring.class).nodes().stream()
                        .anyMatch(node -> node.stats().held().sum()
                                        + node.stats().timers().sum()
                                > 0);
    }

    private static Stream<TopologyDescription.Node> nodesOf(Topology topology) {
        TopologyDescription description = topology.describe();
        return Stream.concat(
                description.subtopologies().stream().flatMap(part -> part.nodes().stream()),
                description.globalStores().stream().map(TopologyDescription.GlobalStore::source));
    }
}
