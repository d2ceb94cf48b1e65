package io.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;

/** An application's topology in a {@link TopologyTestDriver}, with text in and out. */
public final class Driver implements AutoCloseable {

    public static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    private final App app;
    private final TopologyTestDriver driver;
    private final Map<String, List<TestRecord<byte[], byte[]>>> sent = new HashMap<>();

    Driver(App app) {
        this.app = app;
        this.driver = new TopologyTestDriver(
                app.factory().getTopology(), app.factory().getStreamsConfiguration(), START);
    }

    public App app() {
        return app;
    }

    public TopologyTestDriver kafkas() {
        return driver;
    }

    public Driver send(String topic, String key, String value, String... headers) {
        return send(
                topic,
                new TestRecord<>(
                        Message.bytes(key),
                        Message.bytes(value),
                        Message.record(topic, key, value, headers).headers()));
    }

    public Driver send(String topic, TestRecord<byte[], byte[]> record) {
        sent.computeIfAbsent(topic, unused -> new ArrayList<>())
                .add(new TestRecord<>(record.key(), record.value(), START));
        driver.createInputTopic(topic, new ByteArraySerializer(), new ByteArraySerializer(), START, Duration.ZERO)
                .pipeInput(record);
        return this;
    }

    /** The keys and values that the test has sent to a topic since it last asked. */
    List<TestRecord<byte[], byte[]>> takeSent(String topic) {
        return Objects.requireNonNullElse(sent.remove(topic), List.of());
    }

    public void advance(Duration time) {
        driver.advanceWallClockTime(time);
    }

    /** What has been written since the last read. */
    public List<TestRecord<byte[], byte[]>> records(String topic) {
        return driver.createOutputTopic(topic, new ByteArrayDeserializer(), new ByteArrayDeserializer())
                .readRecordsToList();
    }

    public List<Message> read(String topic) {
        return records(topic).stream()
                .map(record -> new Message(
                        Message.text(record.key()), Message.text(record.value()), record.timestamp(), record.headers()))
                .toList();
    }

    public List<String> pairs(String topic) {
        return read(topic).stream().map(Message::pair).toList();
    }

    public List<Message> deadLetters() {
        return read(app.deadLetters());
    }

    @Override
    public void close() {
        try (app) {
            driver.close();
        }
    }

    /** Moves the clock in small steps, as punctuators would see it. */
    public void run(Duration time) {
        for (long millis = 0; millis < time.toMillis(); millis += 50) {
            advance(Duration.ofMillis(50));
        }
    }

    /** Runs punctuators until calls on other threads have given that many records. */
    public List<Message> await(String topic, int count) {
        List<Message> found = new ArrayList<>();
        Waits.patiently().pollInterval(Duration.ofMillis(2)).until(() -> {
            advance(Duration.ofMillis(20));
            found.addAll(read(topic));
            return found.size() >= count;
        });
        assertThat(found).hasSize(count);
        return found;
    }
}
