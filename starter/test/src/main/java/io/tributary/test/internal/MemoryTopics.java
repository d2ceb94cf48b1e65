package io.tributary.test.internal;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.cluster.TopicRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.streams.test.TestRecord;

/** The topics of a test without a broker. Each has one partition. */
final class MemoryTopics implements TopicRecords {
    private final Map<String, List<ConsumerRecord<byte[], byte[]>>> logs = new HashMap<>();
    private final Consumer<List<ProducerRecord<byte[], byte[]>>> writer;
    private int generation;

    MemoryTopics(Consumer<List<ProducerRecord<byte[], byte[]>>> writer) {
        this.writer = writer;
    }

    synchronized void clear() {
        logs.clear();
        generation++;
    }

    synchronized ConsumerRecord<byte[], byte[]> append(String topic, TestRecord<byte[], byte[]> record) {
        List<ConsumerRecord<byte[], byte[]>> log = logs.computeIfAbsent(topic, unused -> new ArrayList<>());
        log.add(new ConsumerRecord<>(
                topic,
                0,
                log.size(),
                record.timestamp(),
                TimestampType.CREATE_TIME,
                -1,
                -1,
                record.key(),
                record.value(),
                HeaderSets.copyOf(record.headers()),
                Optional.empty()));
        return log.get(log.size() - 1);
    }

    synchronized List<ConsumerRecord<byte[], byte[]>> all(String topic) {
        return List.copyOf(logs.getOrDefault(topic, List.of()));
    }

    @Override
    public synchronized String identity(String topic) {
        return "test " + generation;
    }

    @Override
    public Map<Integer, Long> starts(String topic) {
        return Map.of(0, 0L);
    }

    @Override
    public Map<Integer, Long> ends(String topic) {
        return Map.of(0, (long) all(topic).size());
    }

    @Override
    public void scan(String topic, Map<Integer, Long> offsets, Predicate<ConsumerRecord<byte[], byte[]>> visitor) {
        all(topic).stream()
                .skip(offsets.getOrDefault(0, 0L))
                .takeWhile(visitor)
                .forEach(record -> offsets.put(0, record.offset() + 1));
    }

    @Override
    public List<ConsumerRecord<byte[], byte[]>> read(String topic, int partition, List<Long> offsets) {
        return all(topic).stream()
                .filter(record -> offsets.contains(record.offset()))
                .toList();
    }

    @Override
    public void write(List<ProducerRecord<byte[], byte[]>> records) {
        writer.accept(records);
    }
}
