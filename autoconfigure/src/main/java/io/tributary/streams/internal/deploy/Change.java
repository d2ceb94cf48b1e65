package io.tributary.streams.internal.deploy;

import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The way from the plan that ran last to this instance's. It asks the broker each question once, however many steps there are. */
final class Change {

    private final DeployedPlan before;
    private final DeployedPlan after;
    private final List<Groups.Member> others;
    private final boolean releaseRanLast;
    private final Groups groups;
    private final List<DeployedStep> gone;
    private final Map<List<String>, SortedSet<String>> formerReaders = new HashMap<>();
    private final Map<List<String>, Map<TopicPartition, OffsetAndMetadata>> offsets = new HashMap<>();

    /**
     * @param others the members that run another plan now
     * @param releaseRanLast whether the first release has been seen running, and no later plan since
     */
    Change(DeployedPlan before, DeployedPlan after, List<Groups.Member> others, boolean releaseRanLast, Groups groups) {
        this.before = before;
        this.after = after;
        this.others = others;
        this.releaseRanLast = releaseRanLast;
        this.groups = groups;
        this.gone = before.steps().stream()
                .filter(step -> after.step(step.id()).isEmpty())
                .toList();
    }

    DeployedPlan before() {
        return before;
    }

    /** The steps that the new plan no longer has. */
    List<DeployedStep> gone() {
        return gone;
    }

    boolean hasOthers() {
        return !others.isEmpty();
    }

    Map<TopicPartition, OffsetAndMetadata> offsets(String pipeline, String topic) {
        return offsets.computeIfAbsent(List.of(pipeline, topic), unused -> groups.offsets(pipeline, topic));
    }

    /** The pipelines in which the steps that now read a topic in this one have read it so far. */
    SortedSet<String> formerReaders(String pipeline, String topic) {
        return formerReaders.computeIfAbsent(
                List.of(pipeline, topic),
                unused -> after.steps().stream()
                        .filter(step -> step.pipeline().equals(pipeline)
                                && step.inputs().anyMatch(topic::equals))
                        .flatMap(step -> formerPipeline(step, topic).stream())
                        .collect(Collectors.toCollection(TreeSet::new)));
    }

    /** The offsets that each pipeline must take over from another. */
    Map<String, Map<TopicPartition, OffsetAndMetadata>> offsetsToCarry() {
        Map<String, Map<TopicPartition, OffsetAndMetadata>> carried = new TreeMap<>();
        after.steps()
                .forEach(step -> step.inputs().forEach(topic -> {
                    SortedSet<String> readers = formerReaders(step.pipeline(), topic);
                    if (!readers.isEmpty() && !readers.contains(step.pipeline())) {
                        carried.computeIfAbsent(step.pipeline(), unused -> new HashMap<>())
                                .putAll(offsets(readers.first(), topic));
                    }
                }));
        carried.values().removeIf(Map::isEmpty);
        return carried;
    }

    boolean isBeingRead(String pipeline, String topic) {
        return others.stream()
                .anyMatch(member ->
                        member.pipeline().equals(pipeline) && member.topics().contains(topic));
    }

    boolean isNewAndNeedsAllRows(DeployedStep step) {
        return step.needsAllRows() && !hasAllRows(step);
    }

    /** Whether the step was there before, and in the way that it must have been to go on from its offsets. */
    private boolean hasAllRows(DeployedStep step) {
        return before.step(step.id())
                .filter(former -> former.needsAllRows() || !step.has(State.VIEW))
                .isPresent();
    }

    private Optional<String> formerPipeline(DeployedStep step, String topic) {
        if (before.isInferred()) {
            // The note may have been lost, and then the pipeline's own offsets are the latest.
            if (!releaseRanLast
                    && !step.pipeline().isEmpty()
                    && !offsets(step.pipeline(), topic).isEmpty()) {
                return Optional.of(step.pipeline());
            }
            // Nothing tells whether a step without state is new. Only an aggregate would be wrong for going on where
            // the others are.
            boolean startsAfresh = topic.equals(step.source())
                    && after.steps().stream()
                            .anyMatch(other -> other.pipeline().equals(step.pipeline())
                                    && other.source().equals(topic)
                                    && isNewAndNeedsAllRows(other));
            return startsAfresh && !hasAllRows(step) ? Optional.empty() : Optional.of(PlannedStep.DEFAULT_PIPELINE);
        }
        List<DeployedStep> candidates = before.step(step.id())
                .filter(former -> hasAllRows(step))
                .map(List::of)
                .orElse(step.needsAllRows() ? List.of() : gone);
        return candidates.stream()
                .filter(former -> former.inputs().anyMatch(topic::equals))
                .map(DeployedStep::pipeline)
                .findFirst();
    }
}
