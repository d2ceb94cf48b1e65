package io.tributary.topology.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;

/**
 * Where a processor gets its records.
 *
 * @param topics those that the processor's task reads
 * @param path all topics that its records can come through, each before those that it leads to
 * @param arrival makes a step's record of one that comes straight from a topic
 */
record Input(
        KStream<byte[], Object> stream,
        List<String> topics,
        List<String> path,
        Function<SourceRecord, StepRecord> arrival) {

    /** The records that a processor in the same task makes of these. */
    Input then(KStream<byte[], Object> processed) {
        return new Input(processed, topics, path, arrival);
    }

    /** The records that come out of a repartition topic. */
    Input through(String topic, KStream<byte[], Object> received, Function<SourceRecord, StepRecord> reading) {
        return new Input(received, List.of(topic), both(path, List.of(topic)), reading);
    }

    /** These and the other's, in one task. */
    Input and(Input other, String name) {
        return new Input(
                stream.merge(other.stream, Named.as(name)),
                both(topics, other.topics),
                both(path, other.path),
                record -> (topics.contains(record.topic()) ? arrival : other.arrival).apply(record));
    }

    private static List<String> both(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }
}
