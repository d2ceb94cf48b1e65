package io.tributary.streams.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.kafka.internal.StreamsInternals;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepWiring;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyDescription;

/** Completes the topology once all singletons exist: the steps, then each feature, then the checks of the whole. */
public final class TopologyAssembly {

    private final StepWiring steps;
    private final List<StreamsFeature> features;
    private final Settings settings;
    private final PipelineConfigs configs;

    public TopologyAssembly(
            StepWiring steps, List<StreamsFeature> features, Settings settings, PipelineConfigs configs) {
        this.configs = configs;
        this.steps = steps;
        this.features = features;
        this.settings = settings;
    }

    /** Every topic that the steps and the features need. */
    public List<TopicUse> topics() {
        return Stream.concat(steps.topics().stream(), features.stream().flatMap(feature -> feature.topics().stream()))
                .toList();
    }

    /** Returns whether the topology has hand-written DSL. The supplier has Spring Kafka build it from the builder. */
    boolean assemble(StreamsBuilder builder, Supplier<TopologyDescription> build) {
        steps.complete();
        features.forEach(feature -> feature.assemble(builder));
        TopicRoles.check(topics());
        steps.connectDeletes(topics().stream()
                .filter(use -> use.role() == TopicUse.Role.TABLE)
                .map(TopicUse::topic)
                .collect(Collectors.toSet()));
        // Binding a topic's settings is what lets their keys pass the check for unknown ones.
        topics().forEach(use -> TopicSettings.of(settings, use.topic()));
        TopologyDescription topology;
        try {
            topology = build.get();
        } catch (RuntimeException ex) {
            throw explain(ex);
        }
        steps.verify(topology);
        features.forEach(feature -> feature.verify(topology));
        return hasHandWrittenDsl(topology);
    }

    Stream<Pipeline> namedPipelines(Supplier<KafkaClientSupplier> clients, BooleanSupplier leavesGroup) {
        return configs.all().stream()
                .filter(config -> !config.pipeline().equals(PlannedStep.DEFAULT_PIPELINE))
                .map(config -> new NamedPipeline(config, steps.builderOf(config.pipeline()), clients, leavesGroup));
    }

    private boolean hasHandWrittenDsl(TopologyDescription topology) {
        return steps.feedsDsl()
                || topology.subtopologies().stream()
                        .flatMap(part -> part.nodes().stream())
                        .anyMatch(node -> node instanceof TopologyDescription.Source source && !isOwn(source));
    }

    private boolean isOwn(TopologyDescription.Source source) {
        return configs.main().hasMadeSource(source.name())
                || (source.topicSet() != null
                        && source.topicSet().stream()
                                .map(configs.main()::internalTopic)
                                .allMatch(topic -> steps().stream()
                                        .anyMatch(step -> step.state().byTopic().containsKey(topic))));
    }

    List<StepNode> steps() {
        return steps.nodes();
    }

    private RuntimeException explain(RuntimeException failure) {

        for (TopicUse use : topics()) {
            if (StreamsInternals.isSecondSource(failure, use.topic())) {
                return new StartupException(
                        "The topic '" + use.topic() + "' has two roles: " + use.user() + " uses it as " + use.role()
                                + ", and hand-written DSL reads it too.",
                        "In the DSL, get it from the "
                                + (use.role() == TopicUse.Role.TABLE
                                        ? "GlobalTables bean."
                                        : "Steps bean, with steps.source."),
                        failure);
            }
        }
        return failure;
    }
}
