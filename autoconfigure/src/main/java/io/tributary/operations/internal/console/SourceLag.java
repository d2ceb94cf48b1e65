package io.tributary.operations.internal.console;

import io.tributary.internal.cluster.Cluster;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.streams.internal.StartContext;
import io.tributary.streams.internal.StreamsFeature;
import io.tributary.topology.internal.StepNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** How many offsets each pipeline is behind in each of its sources, over all instances. */
public final class SourceLag implements StreamsFeature {
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final PipelineConfigs pipelines;
    private volatile @Nullable StartContext started;

    public SourceLag(PipelineConfigs pipelines) {
        this.pipelines = pipelines;
    }

    @Override
    public void beforeStart(StartContext start) {
        started = start;
    }

    @Override
    public void afterStop() {
        started = null;
    }

    /** By topic, the greatest among its pipelines. Empty if the broker does not say soon. */
    public Map<String, Long> of(List<StepNode> nodes) {
        StartContext start = started;
        Map<String, Long> lags = new TreeMap<>();
        try {
            if (start != null) {
                nodes.stream()
                        .map(StepNode::planned)
                        .collect(Collectors.groupingBy(
                                PlannedStep::pipeline,
                                Collectors.flatMapping(step -> step.sourceTopics().stream(), Collectors.toSet())))
                        .forEach((pipeline, sources) ->
                                add(start, pipelines.of(pipeline).groupId(), sources, lags));
            }
            return lags;
        } catch (KafkaException ex) {
            return Map.of();
        }
    }

    private static void add(StartContext start, String group, Set<String> sources, Map<String, Long> lags) {
        Cluster cluster = start.cluster().within(PATIENCE);
        Map<TopicPartition, OffsetAndMetadata> committed =
                cluster.await(cluster.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        cluster.describe(sources).forEach((name, topic) -> {
            Map<Integer, Long> starts = cluster.offsets(topic, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED);
            lags.merge(
                    name,
                    cluster.offsets(topic, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED).entrySet().stream()
                            .mapToLong(end -> {
                                OffsetAndMetadata at = committed.get(new TopicPartition(name, end.getKey()));
                                return Math.max(
                                        0,
                                        end.getValue()
                                                - (at != null ? at.offset() : starts.getOrDefault(end.getKey(), 0L)));
                            })
                            .sum(),
                    Math::max);
        });
    }
}
