package io.tributary.testing;

import io.tributary.internal.cluster.TopicRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.streams.test.TestRecord;

/** Shows a driver's dead letters to the application, and gives it the requests for their replay. Each topic has one partition. */
public final class DriverTopics implements TopicRecords {

    private final Map<String, List<ConsumerRecord<byte[], byte[]>>> logs = new HashMap<>();
    private final Map<String, Long> starts = new HashMap<>();
    private final Set<String> compacted = new HashSet<>();
    private Runnable beforeRequest = () -> {};
    private Driver driver;

    /** Starts the application in a driver, with replay turned on. */
    public Driver drive(App app) {
        driver = app.withBean(this).with("tributary.errors.replay=true").drive();
        return driver;
    }

    public void beforeRequest(Runnable action) {
        beforeRequest = action;
    }

    /** Does what retention and compaction do. */
    public void remove(String topic, long before, long alsoAt) {
        starts.put(topic, before);
        compacted.add(topic + alsoAt);
    }

    /** Everything that the topic has been given. */
    public List<ConsumerRecord<byte[], byte[]>> all(String topic) {
        List<ConsumerRecord<byte[], byte[]>> log = logs.computeIfAbsent(topic, unused -> new ArrayList<>());
        if (driver.kafkas().producedTopicNames().contains(topic)) {
            driver.records(topic).forEach(record -> append(topic, record));
        }
        if (!topic.contains(".replays.")) {
            driver.takeSent(topic).forEach(record -> append(topic, record));
        }
        return log;
    }

    @Override
    public String identity(String topic) {
        return "id";
    }

    @Override
    public Map<Integer, Long> starts(String topic) {
        return Map.of(0, starts.getOrDefault(topic, 0L));
    }

    @Override
    public Map<Integer, Long> ends(String topic) {
        return Map.of(0, (long) all(topic).size());
    }

    @Override
    public void scan(String topic, Map<Integer, Long> offsets, Predicate<ConsumerRecord<byte[], byte[]>> visitor) {
        List.copyOf(all(topic)).stream()
                .skip(Math.max(offsets.getOrDefault(0, 0L), starts.getOrDefault(topic, 0L)))
                .filter(record -> !compacted.contains(topic + record.offset()))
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
        for (ProducerRecord<byte[], byte[]> record : records) {
            TestRecord<byte[], byte[]> written = new TestRecord<>(record.key(), record.value(), Driver.START);
            all(record.topic());
            append(record.topic(), written);
            if (record.topic().contains(".replays.")) {
                beforeRequest.run();
                driver.send(record.topic(), written);
            }
        }
    }

    private void append(String topic, TestRecord<byte[], byte[]> record) {
        List<ConsumerRecord<byte[], byte[]>> log = logs.get(topic);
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
                record.headers(),
                Optional.empty()));
    }
}
