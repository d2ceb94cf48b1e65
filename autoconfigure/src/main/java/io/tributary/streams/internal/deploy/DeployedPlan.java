package io.tributary.streams.internal.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import io.tributary.serde.internal.KeyForm;
import io.tributary.topology.internal.StepNode;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyDescription;
import org.springframework.util.DigestUtils;

/**
 * A plan as it runs, or has run.
 *
 * @param fingerprint equal for plans whose instances can share their groups; empty for a plan that was never recorded
 */
record DeployedPlan(String fingerprint, Map<String, DeployedStep> byId) {
    private static final StoredFormat FORMAT = new StoredFormat("deployed plan", 1);

    DeployedPlan(String fingerprint, List<DeployedStep> steps) {
        this(fingerprint, new LinkedHashMap<>());
        steps.forEach(step -> byId.put(step.id(), step));
    }

    /** Kafka hands out tasks by number, so members must agree on what each number reads and stores. */
    static DeployedPlan of(List<StepNode> nodes, Map<String, Topology> topologies) {
        List<DeployedStep> steps = nodes.stream().map(DeployedStep::of).toList();
        SortedSet<String> facts = new TreeSet<>();
        topologies.forEach((pipeline, topology) -> topology.describe()
                .subtopologies()
                .forEach(part -> part.nodes().stream()
                        .flatMap(DeployedPlan::partitioned)
                        .forEach(name -> facts.add(pipeline + " " + part.id() + " " + name))));
        steps.stream()
                .filter(step -> step.isFirst() && !step.pipeline().isEmpty())
                .forEach(step -> facts.add(step.pipeline() + " " + step.id()));
        // The second release cannot read held elements that share their source, so it must not get such a task.
        nodes.stream()
                .filter(node -> node.state().holdsRecords() && node.planned().takesElements())
                .forEach(node -> facts.add("holds elements " + node.spec().id()));
        // Nor does it know timers, or what the sender of a command wants otherwise.
        nodes.stream()
                .filter(node ->
                        node.planned().step().topics().stream().anyMatch(use -> use.role() == TopicUse.Role.COMMANDS))
                .forEach(node -> facts.add("sends commands " + node.spec().id()));
        return new DeployedPlan(
                DigestUtils.md5DigestAsHex(facts.toString().getBytes(UTF_8)).substring(0, 12), steps);
    }

    /** What the topics tell of an application that has recorded no plan, as the first release does not. */
    static DeployedPlan inferred(String applicationId, Set<String> topics, List<State> known) {
        Pattern internal = Pattern.compile(Pattern.quote(applicationId) + "-([a-z0-9-]+)"
                + known.stream()
                        .map(state -> Pattern.quote(state.topicSuffix()))
                        .collect(Collectors.joining("|", "(", ")")));
        Map<String, List<String>> byStep = topics.stream()
                .sorted()
                .map(internal::matcher)
                .filter(Matcher::matches)
                .collect(Collectors.groupingBy(
                        match -> match.group(1),
                        TreeMap::new,
                        Collectors.mapping(Matcher::group, Collectors.toList())));
        return new DeployedPlan(
                "",
                byStep.entrySet().stream()
                        .map(step -> new DeployedStep(
                                step.getKey(),
                                PlannedStep.DEFAULT_PIPELINE,
                                "",
                                false,
                                false,
                                DeployedStep.statesIn(step.getValue(), known),
                                KeyForm.UNKNOWN))
                        .toList());
    }

    static DeployedPlan fromBytes(byte[] bytes, List<State> known) {
        FrameReader frame = FORMAT.reader(bytes);
        DeployedPlan plan = new DeployedPlan(
                frame.text(),
                Stream.generate(() -> DeployedStep.readFrom(frame, known))
                        .limit(frame.int32())
                        .toList());
        plan.byId.replaceAll((id, step) -> frame.hasMore() ? step.with(new KeyForm(frame.text())) : step);
        return plan;
    }

    byte[] toBytes() {
        FrameWriter frame = FORMAT.writer().text(fingerprint).int32(byId.size());
        steps().forEach(step -> step.writeTo(frame));
        if (steps().stream().anyMatch(step -> !step.keys().equals(KeyForm.UNKNOWN))) {
            steps().forEach(step -> frame.text(step.keys().text()));
        }
        return frame.toBytes();
    }

    boolean isInferred() {
        return fingerprint.isEmpty();
    }

    Collection<DeployedStep> steps() {
        return byId.values();
    }

    Optional<DeployedStep> step(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    Set<String> pipelines() {
        return Stream.concat(
                        Stream.of(PlannedStep.DEFAULT_PIPELINE),
                        steps().stream().map(DeployedStep::pipeline))
                .collect(Collectors.toSet());
    }

    private static Stream<String> partitioned(TopologyDescription.Node node) {
        if (node instanceof TopologyDescription.Source source) {
            return source.topicSet() != null
                    ? source.topicSet().stream().map(topic -> "reads " + topic)
                    : Stream.of("reads " + source.topicPattern());
        }
        return node instanceof TopologyDescription.Processor processor
                ? processor.stores().stream().map(store -> "stores " + store)
                : Stream.empty();
    }
}
