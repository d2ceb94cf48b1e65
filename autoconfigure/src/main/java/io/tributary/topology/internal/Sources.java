package io.tributary.topology.internal;

import io.tributary.internal.StartupException;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyDescription;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;

/** The one byte source of each topic that steps read. */
final class Sources {

    private final StreamsBuilder builder;
    private final ConfiguredStreams config;
    private final Map<String, KStream<byte[], Object>> streams = new HashMap<>();
    private final ReplayInputs replays;
    private final Map<String, Input> withReplays = new HashMap<>();
    private final Set<String> readers = new HashSet<>();

    Sources(StreamsBuilder builder, ConfiguredStreams config, ReplayInputs replays) {
        this.replays = replays;
        this.builder = builder;
        this.config = config;
    }

    KStream<byte[], Object> register(String topic) {
        return streams.computeIfAbsent(
                topic,
                unused -> builder.stream(
                        topic, config.consumed("source_" + topic, Serdes.ByteArray(), StepNode.bytes())));
    }

    StreamsBuilder builder() {
        return builder;
    }

    ConfiguredStreams config() {
        return config;
    }

    boolean has(String topic) {
        return streams.containsKey(topic);
    }

    KStream<byte[], Object> plain(String topic, String reader) {
        readers.add(reader);
        return register(topic);
    }

    Input feed(List<String> topics, String reader) {
        Input all = feed(topics.get(0), reader);
        for (int number = 1; number < topics.size(); number++) {
            String merge = reader + ".sources-" + number;
            all = all.and(feed(topics.get(number), merge), merge);
        }
        return all;
    }

    private Input feed(String topic, String reader) {
        readers.add(reader);
        return withReplays.computeIfAbsent(topic, unused -> {
            String merge = "source-and-replays_" + topic;
            KStream<byte[], Object> source = plain(topic, merge);
            ReplayInputs.Replays replayed = replays.of(topic, merge, builder, config);
            return replayed == null
                    ? new Input(source, List.of(topic), List.of(topic), StepRecord::of)
                    : new Input(
                            source.merge(replayed.records(), Named.as(merge)),
                            List.of(topic),
                            List.of(topic),
                            record -> {
                                replayed.witness().accept(record);
                                return StepRecord.of(record);
                            });
        });
    }

    /** Kafka merges a second source of a topic into the first, and would hand one of them the wrong types. */
    void rejectOtherReaders(TopologyDescription topology) {
        topology.subtopologies().stream().flatMap(part -> part.nodes().stream()).forEach(node -> {
            if (node instanceof TopologyDescription.Source source
                    && source.topicSet() != null
                    && !source.successors().stream().allMatch(next -> readers.contains(next.name()))) {
                source.topicSet().stream()
                        .filter(streams::containsKey)
                        .findFirst()
                        .ifPresent(topic -> {
                            throw new StartupException(
                                    "The topic '" + topic
                                            + "' has two roles: a step reads it, and so does hand-written DSL.",
                                    "Replace builder.stream(...) with steps.source(\"" + topic
                                            + "\", keyType, valueType), from the Steps bean.");
                        });
            }
        });
    }
}
