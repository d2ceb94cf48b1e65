package io.tributary.replay.internal;

import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.plan.internal.State;
import io.tributary.runtime.internal.StoredRecords;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepWiring;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;

/** Tells what has become of replayed records, from the topics alone, so that any instance can. It cannot tell apart two replays into one step at one time. */
public record Aftermath(StepWiring steps, TopicRecords topics, String deadLetters) {

    /** Where the topics end that a replay into the step can reach, as text. It is taken before the replay. */
    public String mark(String step) {
        return Stream.concat(Stream.of(deadLetters), heldIn(step))
                .flatMap(topic -> topics.ends(topic).entrySet().stream()
                        .map(end -> topic + ":" + end.getKey() + ":" + end.getValue()))
                .collect(Collectors.joining(","));
    }

    public Counts since(String step, String mark) {
        Set<String> names = reached(step).map(node -> node.spec().name()).collect(Collectors.toSet());
        Set<List<Object>> waiting = new HashSet<>();
        // The held ones come first, so that one which fails meanwhile is counted twice and not as a success.
        heldIn(step)
                .forEach(topic -> topics.scan(topic, offsets(mark, topic), record -> {
                    List<Object> slot = List.of(topic, record.partition(), Bytes.wrap(record.key()));
                    if (record.value() != null && StoredRecords.isReplay(record.key(), record.value())) {
                        waiting.add(slot);
                    } else {
                        waiting.remove(slot);
                    }
                    return true;
                }));
        AtomicInteger failed = new AtomicInteger();
        topics.scan(deadLetters, offsets(mark, deadLetters), record -> {
            boolean isAgain = record.headers().lastHeader(DeadLetterHeaders.ATTEMPTS) != null
                    && names.contains(HeaderSets.text(record.headers(), DeadLetterHeaders.STEP));
            failed.addAndGet(isAgain ? 1 : 0);
            return true;
        });
        return new Counts(failed.get(), waiting.size());
    }

    private Stream<StepNode> reached(String name) {
        return steps.nodes().stream()
                .filter(node -> node.spec().name().equals(name))
                .flatMap(step -> steps.nodes().stream()
                        .filter(node -> node.equals(step)
                                || node.planned().follows(step.planned())
                                || step.planned().follows(node.planned())));
    }

    private Stream<String> heldIn(String step) {
        return reached(step)
                .flatMap(node -> node.state().byTopic().keySet().stream())
                .filter(topic -> topic.endsWith(State.HELD.topicSuffix()));
    }

    private static Map<Integer, Long> offsets(String mark, String topic) {
        return Stream.of(mark.split(",", -1))
                .map(end -> end.split(":", -1))
                .filter(end -> end.length == 3 && end[0].equals(topic))
                .collect(Collectors.toMap(
                        end -> Integer.valueOf(end[1]), end -> Long.valueOf(end[2]), Math::min, HashMap::new));
    }

    /** Records that are dead letters again, and those that a step holds. */
    public record Counts(int failedAgain, int waiting) {}
}
