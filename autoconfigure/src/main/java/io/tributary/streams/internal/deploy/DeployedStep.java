package io.tributary.streams.internal.deploy;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import io.tributary.serde.internal.KeyForm;
import io.tributary.topology.internal.StepNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/**
 * What a later deploy must know of a step.
 *
 * @param source the topics that its chain starts at, with commas; empty if they are not known
 * @param isFirst whether the step reads that topic itself
 * @param states its state, by changelog or repartition topic
 * @param keys the form of the keys that its state is stored under
 */
record DeployedStep(
        String id,
        String pipeline,
        String source,
        boolean isFirst,
        boolean writesDeletes,
        Map<String, State> states,
        KeyForm keys) {

    static DeployedStep of(StepNode node) {
        PlannedStep step = node.planned();
        return new DeployedStep(
                step.spec().id(),
                step.pipeline(),
                String.join(",", step.sourceTopics()),
                step.previous() == null,
                node.followers().takeDeletes()
                        && step.step().writesResults()
                        && step.step().canRunAgain(),
                node.state().byTopic(),
                node.state().keyForm());
    }

    static DeployedStep readFrom(FrameReader frame, List<State> known) {
        return new DeployedStep(
                frame.text(),
                frame.text(),
                frame.text(),
                frame.int32() == 1,
                frame.int32() == 1,
                statesIn(Stream.generate(frame::text).limit(frame.int32()).toList(), known),
                KeyForm.UNKNOWN);
    }

    DeployedStep with(KeyForm other) {
        return new DeployedStep(id, pipeline, source, isFirst, writesDeletes, states, other);
    }

    /** A topic of a kind that only a later release knows is treated with the care that most state needs. */
    static Map<String, State> statesIn(List<String> topics, List<State> known) {
        Map<String, State> states = new TreeMap<>();
        topics.forEach(topic -> states.put(
                topic,
                known.stream()
                        .filter(state -> topic.endsWith(state.topicSuffix()))
                        .findFirst()
                        .orElseGet(() -> new State(topic, State.Medium.DISK, State.Content.BY_KEY))));
        return states;
    }

    void writeTo(FrameWriter frame) {
        frame.text(id)
                .text(pipeline)
                .text(source)
                .int32(isFirst ? 1 : 0)
                .int32(writesDeletes ? 1 : 0)
                .int32(states.size());
        internalTopics().forEach(frame::text);
    }

    List<String> sources() {
        return List.of(StringUtils.commaDelimitedListToStringArray(source));
    }

    Set<String> internalTopics() {
        return states.keySet();
    }

    boolean needsAllRows() {
        return states.values().stream().anyMatch(state -> state.content() == State.Content.ALL_ROWS);
    }

    boolean has(State kind) {
        return states.values().stream().anyMatch(state -> state.suffix().equals(kind.suffix()));
    }

    Stream<String> repartitionTopics() {
        return states.entrySet().stream()
                .filter(state -> state.getValue().medium() == State.Medium.REPARTITION)
                .map(Map.Entry::getKey);
    }

    /** The topics in which its pipeline's group keeps an offset for it. */
    Stream<String> inputs() {
        return Stream.concat(isFirst ? sources().stream() : Stream.empty(), repartitionTopics());
    }
}
