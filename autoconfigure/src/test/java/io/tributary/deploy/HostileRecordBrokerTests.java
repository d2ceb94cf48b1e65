package io.tributary.deploy;

import static io.tributary.shape.Beans.row;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.Counts;
import io.tributary.runtime.internal.StepStats;
import io.tributary.shape.Beans;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.kafka.support.KafkaHeaders;

/** Whatever a source accepts must end as a result or a dead letter, however the topics that Tributary writes are set. */
@Tag("long")
class HostileRecordBrokerTests {
    private static final int RECORDS = 120;

    private final Kafka kafka = Kafka.shared();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void noRecordIsFatal(int seed) {
        Random random = new Random(seed);
        try (App app = Beans.placing(
                App.on(kafka, Beans.class),
                "labelled from=${app}-in wait-for=200ms to=${app}-joined",
                "copy from=${app}-in new-key=group",
                "saved after=copy concurrency=4",
                "sums from=${app}-in to=${app}-sums",
                "large after=sums to=${app}-large",
                "ledger from=${app}-in events=${app}-events")) {
            kafka.create(
                    app.topic("in"),
                    Map.of("message.timestamp.after.max.ms", String.valueOf(Long.MAX_VALUE), "retention.ms", "-1"));
            Stream.of("-joined", "-sums", "-large", "-events", ".dead-letters", ".outbox")
                    .forEach(suffix -> kafka.create(app.id() + suffix, settings(random, true)));
            settings(random, false).forEach((key, value) -> app.streams("topic." + key + "=" + value));
            app.start();
            kafka.send(app.topic("labels"), "a", row("NL", 0));
            kafka.sendAll(IntStream.range(0, RECORDS).mapToObj(index -> record(app.topic("in"), random)));

            eventually(() -> assertThat(
                            Stream.of("labelled", "copy", "sums", "ledger").map(step -> ended(app.stats(step))))
                    .allMatch(count -> count >= RECORDS));
            eventually(() -> assertThat(kafka.read(app.deadLetters()).size())
                    .isEqualTo(Stream.of("labelled", "copy", "saved", "sums", "large", "ledger")
                            .mapToLong(step -> sum(app.stats(step).deadLetters()))
                            .sum()));
            assertThat(app.state()).isEqualTo(KafkaStreams.State.RUNNING);
            assertThat(app.bean(Beans.class).sunk).isNotEmpty();
            assertThat(kafka.read(app.topic("sums"))).isNotEmpty();
        }
    }

    private static Map<String, String> settings(Random random, boolean mayCompact) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "max.message.bytes", pick(random, "1024", "4096", "70000", "1048588"),
                "message.timestamp.after.max.ms", pick(random, "1000", "3600000"),
                "message.timestamp.before.max.ms", pick(random, "60000", "86400000", String.valueOf(Long.MAX_VALUE))));
        if (mayCompact && random.nextBoolean()) {
            settings.put("cleanup.policy", "compact");
        }
        return settings;
    }

    private static ProducerRecord<byte[], byte[]> record(String topic, Random random) {
        long now = System.currentTimeMillis();
        long timestamp = pick(random, now, now, 0L, now - 7_200_000, now + 7_200_000, Long.MAX_VALUE);
        String value =
                pick(random, row("a", 60), row("a", 60), row("g" + text(random), 60), row("a", 13), text(random), null);
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                topic,
                null,
                timestamp,
                Message.bytes(pick(random, "k" + random.nextInt(5), text(random), null)),
                Message.bytes(value));
        record.headers()
                .add(
                        pick(random, "note", "traceparent", KafkaHeaders.CORRELATION_ID, "h" + text(random)),
                        Message.bytes(pick(random, text(random), null)))
                .add(KafkaHeaders.REPLY_TOPIC, Message.bytes("tributary.responses.nobody"));
        return record;
    }

    private static String text(Random random) {
        return "x".repeat(pick(random, 0, 1, 5, 400, 900, 3_000, 30_000, 240_000));
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static long ended(StepStats stats) {
        return stats.events().get(StepStats.Event.OUT) + sum(stats.drops()) + sum(stats.deadLetters());
    }

    private static long sum(Counts<?> counts) {
        return counts.byName().values().stream().mapToLong(count -> count).sum();
    }
}
