package io.tributary.streams.internal.deploy;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.topology.internal.StepNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a later deploy must know of a step.
 *
 * @param source the topic that its chain starts at; empty if that is not known
 * @param isFirst whether the step reads that topic itself
 * @param internalTopics its changelogs and repartition topics
 */
record DeployedStep(
        String id,
        String pipeline,
        String source,
        boolean isFirst,
        boolean writesDeletes,
        List<String> internalTopics) {

    static DeployedStep of(StepNode node) {
        PlannedStep step = node.planned();
        return new DeployedStep(
                step.spec().id(),
                step.pipeline(),
                step.sourceTopic(),
                step.previous() == null,
                node.followers().takeDeletes()
                        && step.step().writesResults()
                        && step.step().canRunAgain(),
                List.copyOf(node.internalTopics()));
    }

    static DeployedStep readFrom(FrameReader frame) {
        return new DeployedStep(
                frame.text(),
                frame.text(),
                frame.text(),
                frame.int32() == 1,
                frame.int32() == 1,
                Stream.generate(frame::text).limit(frame.int32()).toList());
    }

    void writeTo(FrameWriter frame) {
        frame.text(id)
                .text(pipeline)
                .text(source)
                .int32(isFirst ? 1 : 0)
                .int32(writesDeletes ? 1 : 0)
                .int32(internalTopics.size());
        internalTopics.forEach(frame::text);
    }

    boolean isAggregate() {
        return kindsOfState().contains(".rows-changelog");
    }

    Stream<String> repartitionTopics() {
        return internalTopics.stream().filter(topic -> topic.endsWith("-repartition"));
    }

    /** The topics in which its pipeline's group keeps an offset for it. */
    Stream<String> inputs() {
        return Stream.concat(isFirst ? Stream.of(source) : Stream.empty(), repartitionTopics());
    }

    /** The kinds of its internal topics, such as {@code .rows-changelog}. */
    Set<String> kindsOfState() {
        return internalTopics.stream()
                .map(topic -> topic.substring(topic.lastIndexOf('.')))
                .collect(Collectors.toSet());
    }
}
