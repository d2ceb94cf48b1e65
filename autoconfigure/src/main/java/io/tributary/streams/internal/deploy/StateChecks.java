package io.tributary.streams.internal.deploy;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.cluster.Cluster;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepSpec;
import io.tributary.serde.internal.KeyForm;
import io.tributary.topology.internal.StepNode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.slf4j.LoggerFactory;

/**
 * Refuses a change that would silently lose or miss state, with the way to make it.
 *
 * @param isDropped whether the step with that id has been taken out on purpose
 * @param topics those of both plans' topics that exist
 */
record StateChecks(Change change, Cluster cluster, Predicate<String> isDropped, Map<String, TopicDescription> topics) {

    void check(StepNode node) {
        DeployedStep step = DeployedStep.of(node);
        StepSpec spec = node.spec();
        rejectRename(spec, step);
        step.sources().stream()
                .flatMap(source -> node.flows().readWith(step.pipeline(), source).stream())
                .max(Comparator.comparingInt(this::partitions))
                .ifPresent(widest -> rejectMorePartitions(spec, step, widest));
        step.inputs().forEach(topic -> rejectMerge(spec, step, topic));
        rejectLateAggregate(spec, step);
        rejectOtherRowIds(node, step);
        change.before()
                .step(step.id())
                .filter(former -> !former.source().isEmpty())
                .ifPresent(former -> compare(spec, former, step));
        change.before().step(step.id()).ifPresent(former -> rejectOtherKeys(spec, former.keys(), step));
        change.before().step(step.id()).stream()
                .flatMap(DeployedStep::repartitionTopics)
                .filter(topic -> !step.internalTopics().contains(topic))
                .forEach(topic -> rejectUnreadRepartition(spec, step, topic));
    }

    private void rejectRename(StepSpec spec, DeployedStep step) {
        if (change.before().step(step.id()).isPresent()
                || step.internalTopics().stream().anyMatch(topics::containsKey)) {
            return;
        }
        for (DeployedStep gone : change.gone()) {
            boolean resembles = gone.states().values().stream().anyMatch(step::has)
                    ? gone.source().equals(step.source())
                            || (change.before().isInferred() && hasRead(gone.pipeline(), step))
                    : gone.source().equals(step.source()) && gone.has(State.HELD);
            if (resembles && !isDropped.test(gone.id())) {
                throw spec.invalid(
                        "is new, and the step '" + gone.id() + "' has gone and would leave its state behind in "
                                + gone.internalTopics() + ".",
                        "If the bean was renamed, set its state-name to " + gone.id() + ". To give that state up, add "
                                + gone.id() + " to tributary.dropped-steps.");
            }
        }
    }

    private static void compare(StepSpec spec, DeployedStep former, DeployedStep step) {
        if (step.needsAllRows() && former.needsAllRows() && !former.source().equals(step.source())) {
            throw spec.invalid(
                    (step.has(State.VIEW) ? "has kept" : "has counted") + " the rows of '" + former.source()
                            + "', which would stay in its " + resultsOf(step) + " beside those of '" + step.source()
                            + "'.",
                    "Start afresh: give it a new state-name and a new pipeline, and add " + step.id()
                            + " to tributary.dropped-steps.");
        }
        if (step.has(State.VIEW) && former.has(State.VIEW) && step.isFirst() != former.isFirst()) {
            throw spec.invalid(
                    "has kept the rows that it took " + (former.isFirst() ? "from its topic" : "from the step before")
                            + ", and now takes others.",
                    "Start afresh: give it a new state-name and a new pipeline, and add " + step.id()
                            + " to tributary.dropped-steps.");
        }
        if (step.writesDeletes() && !former.writesDeletes() && !step.has(State.VIEW)) {
            LoggerFactory.getLogger(StateChecks.class)
                    .warn(
                            "{} passes deletes from now on. Its topics still have the rows whose deletes it has dropped, and a table or an aggregate on them will too. To mend that, run its chain anew into other topics.",
                            spec);
        }
    }

    private void rejectOtherKeys(StepSpec spec, KeyForm former, DeployedStep step) {
        if (former.equals(step.keys())
                || former.equals(KeyForm.UNKNOWN)
                || step.keys().equals(KeyForm.UNKNOWN)
                || step.internalTopics().stream().noneMatch(this::hasRecords)) {
            return;
        }
        String problem = "has stored its state under keys in the form \"" + former.text()
                + "\", and now writes them as \"" + step.keys().text() + "\"";
        if (former.isSureToDiffer(step.keys())) {
            throw spec.invalid(
                    problem + ", so no key would find its state.",
                    "Go back to the earlier type, format and key-serde. Or start afresh: give it a new state-name"
                            + (step.needsAllRows() ? " and a new pipeline" : "") + ", and add " + step.id()
                            + " to tributary.dropped-steps.");
        }
        LoggerFactory.getLogger(StateChecks.class)
                .warn("{} {}. Unless the bytes are the same, no key will find its state.", spec, problem);
    }

    private boolean hasRecords(String topic) {
        return topics.containsKey(topic)
                && cluster.endOffsets(requireNonNull(topics.get(topic))).values().stream()
                        .anyMatch(end -> end > 0);
    }

    /** An aggregate or a view stores each row under an id that all remembering steps before it have a part in. */
    private void rejectOtherRowIds(StepNode node, DeployedStep step) {
        if (!step.needsAllRows() || change.isNewAndNeedsAllRows(step)) {
            return;
        }
        Set<String> before = new TreeSet<>();
        Set<String> now = new TreeSet<>();
        for (PlannedStep earlier = node.planned().previous();
                earlier != null && earlier.step().canRunAgain();
                earlier = earlier.previous()) {
            change.before()
                    .step(earlier.spec().id())
                    .filter(former -> former.has(State.PRODUCED))
                    .ifPresent(former -> before.add(former.id()));
            if (node.flow().hasClaims() && node.flows().of(earlier).remembers()) {
                now.add(earlier.spec().id());
            }
        }
        change.gone().stream()
                .filter(gone ->
                        gone.has(State.PRODUCED) && gone.source().equals(step.source()) && !isDropped.test(gone.id()))
                .forEach(gone -> before.add(gone.id()));
        if (!before.isEmpty() && !before.equals(now)) {
            throw node.spec()
                    .invalid(
                            "has counted rows as " + before
                                    + " split or re-keyed them, and would now count them once more.",
                            "Keep those steps remembering their rows as they did. Or start afresh: give it a new state-name and a new pipeline, and add "
                                    + step.id() + " to tributary.dropped-steps.");
        }
    }

    private void rejectMorePartitions(StepSpec spec, DeployedStep step, String widest) {
        int source = partitions(widest);
        List<String> smaller = step.internalTopics().stream()
                .filter(topic -> topics.containsKey(topic) && partitions(topic) < source)
                .toList();
        if (!smaller.isEmpty()) {
            boolean onlyHolds =
                    step.states().values().stream().allMatch(state -> state.content() == State.Content.PASSING);
            throw spec.invalid(
                    "has its state in " + partitions(smaller.get(0)) + " partitions, but "
                            + (step.sources().contains(widest)
                                    ? "its source '"
                                    : "another step reads its source together with '")
                            + widest + (step.sources().contains(widest) ? "' now has " : "', which has ") + source
                            + ", so keys have moved away from their state.",
                    onlyHolds
                            ? "Raise the partitions of " + smaller + " to " + source
                                    + ". Records that are held there still come out."
                            : "Write the source's rows to a new topic and start afresh from that: give the step a new state-name, and add "
                                    + step.id() + " to tributary.dropped-steps. Or go back to a source with "
                                    + partitions(smaller.get(0)) + " partitions.");
        }
    }

    /** A group has one offset for a partition, so chains that it takes over must all have got equally far. */
    private void rejectMerge(StepSpec spec, DeployedStep step, String topic) {
        SortedSet<String> readers = change.formerReaders(step.pipeline(), topic);
        if (readers.size() > 1
                && (readers.stream().anyMatch(reader -> change.isBeingRead(reader, topic))
                        || readers.stream()
                                        .map(reader -> positions(reader, topic))
                                        .distinct()
                                        .count()
                                > 1)) {
            throw spec.invalid(
                    "would share its offsets in '" + topic
                            + "' with a chain from another pipeline, so one of them would skip or repeat records.",
                    "Keep the chains in separate pipelines. Or stop writing to that topic, let both catch up, and stop all instances before this deploy.");
        }
    }

    private void rejectLateAggregate(StepSpec spec, DeployedStep step) {
        if (!change.isNewAndNeedsAllRows(step)) {
            return;
        }
        if (change.before().step(step.id()).isPresent()
                && step.internalTopics().stream()
                        .anyMatch(topic -> topic.endsWith(State.VIEW.topicSuffix()) && topics.containsKey(topic))) {
            throw spec.invalid(
                    "has follow again, but the rows that it kept are as they were when that was taken off.",
                    "Start afresh: give it a new state-name and a new pipeline, and add " + step.id()
                            + " to tributary.dropped-steps.");
        }
        SortedSet<String> readers = change.formerReaders(step.pipeline(), step.source());
        // With state but no former reader, it was taken out together with its offsets, and goes on from them.
        boolean resumes = readers.isEmpty()
                && change.before().steps().stream()
                        .noneMatch(former -> former.pipeline().equals(step.pipeline())
                                && former.source().equals(step.source()))
                && step.internalTopics().stream().anyMatch(topics::containsKey);
        if (!resumes && hasRead(readers.isEmpty() ? step.pipeline() : readers.first(), step)) {
            throw spec.invalid(
                    (step.has(State.VIEW) ? "has follow for the first time" : "is new")
                            + ", but its pipeline has already read rows of '" + step.source() + "', which its "
                            + resultsOf(step) + " would miss.",
                    "Give it a new pipeline, which reads the topic from its start: set pipeline = \"" + step.id()
                            + "\" "
                            + (step.isFirst() ? "on it." : "on a chain of its own, from the same source."));
        }
    }

    private void rejectUnreadRepartition(StepSpec spec, DeployedStep step, String topic) {
        String pipeline = change.before().step(step.id()).orElseThrow().pipeline();
        Map<Integer, Long> read = positions(pipeline, topic);
        // The last offset of a transaction is its marker.
        if (topics.containsKey(topic)
                && (change.isBeingRead(pipeline, topic)
                        || cluster.endOffsets(requireNonNull(topics.get(topic))).entrySet().stream()
                                .anyMatch(end -> end.getValue() > read.getOrDefault(end.getKey(), 0L) + 1))) {
            throw spec.invalid(
                    "no longer reads '" + topic + "', which may still have records for it.",
                    (topic.endsWith(State.INPUT.topicSuffix()) ? "Keep a concurrency of 1 on it. Or stop" : "Stop")
                            + " writing to '" + step.source()
                            + "', let the step catch up, and stop all instances before this deploy.");
        }
    }

    private static String resultsOf(DeployedStep step) {
        return step.has(State.VIEW) ? "view" : "totals";
    }

    private boolean hasRead(String pipeline, DeployedStep step) {
        return step.sources().stream().anyMatch(topic -> hasRead(pipeline, topic));
    }

    private boolean hasRead(String pipeline, String topic) {
        Map<Integer, Long> starts = cluster.offsets(
                requireNonNull(topics.get(topic)), OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED);
        return change.isBeingRead(pipeline, topic)
                || positions(pipeline, topic).entrySet().stream()
                        .anyMatch(at -> at.getValue() > starts.getOrDefault(at.getKey(), 0L));
    }

    private Map<Integer, Long> positions(String pipeline, String topic) {
        return change.offsets(pipeline, topic).entrySet().stream()
                .collect(Collectors.toMap(
                        at -> at.getKey().partition(), at -> at.getValue().offset()));
    }

    private int partitions(String topic) {
        return requireNonNull(topics.get(topic)).partitions().size();
    }
}
