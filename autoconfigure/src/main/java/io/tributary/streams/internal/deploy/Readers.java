package io.tributary.streams.internal.deploy;

import io.tributary.internal.settings.TopicSettings;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepSpec;
import io.tributary.topology.internal.StepNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The steps that share the offsets of one source in one pipeline, and so go forwards or start afresh together. */
record Readers(String pipeline, String source, List<StepNode> nodes) {

    static List<Readers> of(List<StepNode> nodes, Function<StepNode, String> pipeline) {
        Map<List<String>, Readers> all = new LinkedHashMap<>();
        for (StepNode node : nodes) {
            String own = pipeline.apply(node);
            node.planned()
                    .sourceTopics()
                    .forEach(source -> all.computeIfAbsent(
                                    List.of(own, source), unused -> new Readers(own, source, new ArrayList<>()))
                            .nodes()
                            .add(node));
        }
        return List.copyOf(all.values());
    }

    static Set<String> topicsOf(List<Readers> all) {
        return all.stream().flatMap(Readers::topics).collect(Collectors.toSet());
    }

    String key() {
        return Progress.key(pipeline, source);
    }

    /** The source and the internal topics. */
    Stream<String> topics() {
        return Stream.concat(Stream.of(source), internalTopics(state -> true));
    }

    Stream<String> internalTopics(Predicate<State> which) {
        return nodes.stream()
                .flatMap(node -> node.state().byTopic().entrySet().stream())
                .filter(state -> which.test(state.getValue()))
                .map(Map.Entry::getKey);
    }

    /** The topics without which later results would be wrong. */
    Stream<String> lastingTopics() {
        return internalTopics(state -> state.content() != State.Content.PASSING);
    }

    StepSpec ownerOf(String topic) {
        return nodes.stream()
                .filter(node -> node.state().byTopic().containsKey(topic))
                .findFirst()
                .orElseThrow()
                .spec();
    }

    /** A step that must not be given the source once more, if there is one. All others lead to an aggregate or view, or take its rows. */
    Optional<StepSpec> unrepeatable() {
        List<PlannedStep> keeping = keepers();
        return nodes.stream()
                .filter(node -> keeping.stream().noneMatch(keeper -> belongsTo(keeper, node)))
                .map(StepNode::spec)
                .findFirst();
    }

    /** The aggregates and views. */
    List<PlannedStep> keepers() {
        return nodes.stream()
                .filter(node -> DeployedStep.of(node).needsAllRows())
                .map(StepNode::planned)
                .toList();
    }

    /** The ids of the steps that start afresh with this one, or none if it leads to no aggregate or view. */
    List<String> keepersFrom(StepSpec step) {
        PlannedStep first = nodes.stream()
                .map(StepNode::planned)
                .filter(one -> one.name().equals(step.name()))
                .findFirst()
                .orElseThrow();
        List<String> ids = nodes.stream()
                .filter(node -> DeployedStep.of(node).needsAllRows())
                .filter(node -> node.planned().name().equals(first.name())
                        || node.planned().follows(first))
                .map(node -> node.spec().id())
                .toList();
        return ids.isEmpty()
                ? ids
                : Stream.concat(Stream.of(step.id()), ids.stream()).distinct().toList();
    }

    private static boolean belongsTo(PlannedStep keeper, StepNode node) {
        PlannedStep step = node.planned();
        if (step.sourceTopics().size() > 1) {
            return false;
        }
        return step.name().equals(keeper.name())
                || (step.follows(keeper) && node.flow().kind() == TopicSettings.Kind.ROWS)
                || (keeper.follows(step)
                        && step.step().canRunAgain()
                        && !step.step().writesResults());
    }
}
