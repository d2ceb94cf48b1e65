package io.tributary.streams.internal.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.topology.internal.StepNode;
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
record DeployedPlan(String fingerprint, List<DeployedStep> steps) {
    private static final StoredFormat FORMAT = new StoredFormat("deployed plan", 1);

    /** Kafka hands out tasks by number, so members must agree on what each number reads and stores. Nothing else matters to it. */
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
        return new DeployedPlan(
                DigestUtils.md5DigestAsHex(facts.toString().getBytes(UTF_8)).substring(0, 12), steps);
    }

    /** What the topics tell of an application that has recorded no plan, as the first release does not. */
    static DeployedPlan inferred(String applicationId, Set<String> topics) {
        Pattern internal = Pattern.compile(Pattern.quote(applicationId)
                + "-([a-z0-9-]+)\\.((waiting|rows|totals|due|commands|states)-changelog|changes-repartition)");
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
                                step.getKey(), PlannedStep.DEFAULT_PIPELINE, "", false, false, step.getValue()))
                        .toList());
    }

    static DeployedPlan fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        return new DeployedPlan(
                frame.text(),
                Stream.generate(() -> DeployedStep.readFrom(frame))
                        .limit(frame.int32())
                        .toList());
    }

    byte[] toBytes() {
        FrameWriter frame = FORMAT.writer().text(fingerprint).int32(steps.size());
        steps.forEach(step -> step.writeTo(frame));
        return frame.toBytes();
    }

    boolean isInferred() {
        return fingerprint.isEmpty();
    }

    Optional<DeployedStep> step(String id) {
        return steps.stream().filter(step -> step.id().equals(id)).findFirst();
    }

    Set<String> pipelines() {
        return Stream.concat(
                        Stream.of(PlannedStep.DEFAULT_PIPELINE), steps.stream().map(DeployedStep::pipeline))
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
