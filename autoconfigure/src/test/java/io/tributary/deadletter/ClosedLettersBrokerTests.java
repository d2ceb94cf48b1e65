package io.tributary.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Service;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

public class ClosedLettersBrokerTests {

    private static final DeadLetterQuery ALL = DeadLetterQuery.all();
    private static final Map<String, LongAdder> READ = new ConcurrentHashMap<>();

    private final Kafka kafka = Kafka.shared();

    @Test
    void anInstanceThatStartsReadsLittleMoreThanTheOpenLetters() {
        try (App app = App.on(kafka, Service.Step.class)
                .withBean(new Service())
                .with("tributary.errors.replay=true")
                .streams("consumer.interceptor.classes=" + Counting.class.getName())) {
            DeadLetters letters = app.start().bean(DeadLetters.class);
            write(app, 0, 30_000);
            assertThat(letters.discard(ALL.reason(DeadLetterReason.MISS))).isEqualTo(24_000);
            write(app, 30_000, 30_010);
            assertThat(letters.discard(ALL.key("k5"))).isOne();
            List<DeadLetterCause> causes = letters.summarize(ALL);
            List<String> ids =
                    letters.find(ALL.skip(5_900)).stream().map(DeadLetter::id).toList();
            app.close();
            READ.keySet().removeIf(topic -> topic.startsWith(app.id() + "."));

            DeadLetters restarted = app.with("spring.kafka.streams.state-dir=" + Scratch.directory())
                    .start()
                    .bean(DeadLetters.class);

            assertThat(restarted.summarize(ALL))
                    .isEqualTo(causes)
                    .extracting(DeadLetterCause::count)
                    .containsExactly(6_001, 8);
            assertThat(READ.get(app.deadLetters()).sum()).isEqualTo(10);
            assertThat(READ.get(app.id() + ".closed-letters").sum()).isLessThan(2_100);
            assertThat(restarted.find(ALL.skip(5_900)))
                    .extracting(DeadLetter::id)
                    .isEqualTo(ids);
            assertThat(restarted.find(ALL.key("k10"))).hasSize(1);
            assertThat(restarted.find(ALL.key("k5"))).isEmpty();

            kafka.delete(app.deadLetters());
            kafka.create(2, app.deadLetters());
            write(app, 0, 3);
            assertThat(restarted.find(ALL))
                    .as("the letters of a topic that was created anew")
                    .hasSize(3);
        }
    }

    /** Every fifth has another reason. */
    private void write(App app, int from, int to) {
        kafka.sendAll(IntStream.range(from, to)
                .mapToObj(number -> Message.record(
                        app.deadLetters(),
                        "k" + number,
                        "v",
                        DeadLetterHeaders.STEP,
                        "step",
                        DeadLetterHeaders.REASON,
                        number % 5 == 0 ? "step-failed" : "miss")));
    }

    public static class Counting implements ConsumerInterceptor<byte[], byte[]> {
        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
            records.forEach(record -> READ.computeIfAbsent(record.topic(), unused -> new LongAdder())
                    .increment());
            return records;
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> config) {}

        @Override
        public void close() {}
    }
}
