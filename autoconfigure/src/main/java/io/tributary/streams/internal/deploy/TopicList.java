package io.tributary.streams.internal.deploy;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.kafka.internal.StreamsInternals;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.PipelineConfigs;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyDescription;

/** Every topic that a plan needs, as Tributary and Streams would create it but for the tuning of segments. It asks no broker. */
public final class TopicList {

    private static final Map<String, String> CHANGELOG =
            Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
    private static final Map<String, String> REPARTITION = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.RETENTION_MS_CONFIG,
            "-1");

    private final Map<String, NewTopic> topics = new TreeMap<>();
    private final PipelineConfigs configs;
    private final Settings settings;
    private final ToIntFunction<String> chosen;

    /** The function gives the partitions of each topic for which nothing else decides them. */
    public TopicList(PipelineConfigs configs, Settings settings, ToIntFunction<String> chosen) {
        this.configs = configs;
        this.settings = settings;
        this.chosen = chosen;
    }

    public List<NewTopic> of(List<TopicUse> uses, Map<String, Topology> topologies, boolean hasSteps) {
        uses.stream()
                .sorted(Comparator.comparing(use -> !use.sizedBy().isEmpty()))
                .forEach(use -> named(use.topic(), use.sizedBy()).configs().putAll(use.allConfigs()));
        topologies.forEach((pipeline, topology) -> add(configs.of(pipeline), topology.describe()));
        if (hasSteps) {
            NewTopic notes = NoteTopic.definition(configs.main());
            topics.put(notes.name(), notes);
        }
        return List.copyOf(topics.values());
    }

    private void add(ConfiguredStreams streams, TopologyDescription topology) {
        topology.globalStores().forEach(store -> store.source().topicSet().forEach(topic -> named(topic, List.of())));
        for (TopologyDescription.Subtopology part : topology.subtopologies()) {
            int tasks = tasksOf(part, topology);
            for (TopologyDescription.Node node : part.nodes()) {
                if (node instanceof TopologyDescription.Processor processor) {
                    processor.stores().forEach(store -> internal(streams, store + "-changelog", tasks, CHANGELOG));
                } else if (node instanceof TopologyDescription.Sink sink && sink.topic() != null) {
                    if (isInternal(sink.topic())) {
                        internal(streams, sink.topic(), partitionsOf(sink.topic(), topology), REPARTITION);
                    } else {
                        named(sink.topic(), List.of());
                    }
                }
            }
        }
    }

    private int tasksOf(TopologyDescription.Subtopology part, TopologyDescription topology) {
        return part.nodes().stream()
                .flatMap(node -> node instanceof TopologyDescription.Source source && source.topicSet() != null
                        ? source.topicSet().stream()
                        : Stream.empty())
                .filter(topic -> !isInternal(topic) || !writes(part, topic))
                .mapToInt(topic -> partitionsOf(topic, topology))
                .max()
                .orElse(1);
    }

    /** A repartition topic has as many as there are tasks that write it. */
    private int partitionsOf(String topic, TopologyDescription topology) {
        return !isInternal(topic)
                ? named(topic, List.of()).numPartitions()
                : topology.subtopologies().stream()
                        .filter(part -> writes(part, topic))
                        .mapToInt(part -> tasksOf(part, topology))
                        .max()
                        .orElse(1);
    }

    private static boolean writes(TopologyDescription.Subtopology part, String topic) {
        return part.nodes().stream()
                .anyMatch(node -> node instanceof TopologyDescription.Sink sink && topic.equals(sink.topic()));
    }

    private boolean isInternal(String topic) {
        return !topics.containsKey(topic) && StreamsInternals.isInternalTopic(topic);
    }

    private NewTopic named(String topic, List<String> sizedBy) {
        if (!topics.containsKey(topic)) {
            int partitions = Optional.ofNullable(
                            TopicSettings.of(settings, topic).partitions())
                    .or(() -> sizedBy.stream()
                            .distinct()
                            .map(other -> named(other, List.of()).numPartitions())
                            .reduce(Integer::sum))
                    .orElseGet(() -> chosen.applyAsInt(topic));
            topics.put(
                    topic,
                    new NewTopic(topic, Optional.of(partitions), configs.main().replicas()).configs(new TreeMap<>()));
        }
        return requireNonNull(topics.get(topic));
    }

    private void internal(ConfiguredStreams streams, String name, int partitions, Map<String, String> ofKind) {
        Map<String, String> config = new TreeMap<>(ofKind);
        config.put(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "CreateTime");
        config.putAll(streams.internalTopicConfig());
        String topic = streams.internalTopic(name);
        topics.put(topic, new NewTopic(topic, Optional.of(partitions), streams.replicas()).configs(config));
    }
}
