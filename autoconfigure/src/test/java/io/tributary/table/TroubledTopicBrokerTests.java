package io.tributary.table;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.streams.internal.StreamsStatus;
import io.tributary.testing.App;
import io.tributary.testing.Interceptor;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Shop;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.Environment;

@Tag("long")
class TroubledTopicBrokerTests {

    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final long HOUR_AGO = System.currentTimeMillis() - 3_600_000;

    private final Kafka kafka = Kafka.shared();

    @ParameterizedTest
    @ValueSource(strings = {"rocksdb", "memory"})
    void aTopicThatGrowsIsReadWholeAndTheLaterRecordOfAKeyWinsLiveAndRestored(String store) {
        try (App app = reader().with("tributary.topics.${app}-rows.table.store=" + store)
                .start()) {
            Random random = new Random(store.length());
            Map<String, String> model = new HashMap<>();
            IntStream.range(0, 60).forEach(key -> write(app, null, HOUR_AGO, "k" + key, "old", model));
            kafka.cluster()
                    .await(kafka.cluster()
                            .admin()
                            .createPartitions(Map.of(app.topic("rows"), NewPartitions.increaseTo(4)))
                            .all());
            eventually(() -> assertThat(kafka.cluster()
                            .describe(List.of(app.topic("rows")))
                            .get(app.topic("rows"))
                            .partitions())
                    .hasSize(4));
            for (int number = 1; number <= 150; number++) {
                write(
                        app,
                        random.nextInt(4),
                        HOUR_AGO + number,
                        "k" + random.nextInt(70),
                        number % 3 == 0 ? null : "v" + number,
                        model);
            }

            write(app, 1, HOUR_AGO + 500, "late", "newer", model);
            write(app, 2, HOUR_AGO + 400, "late", "older", new HashMap<>());
            assertHolds(app, model);

            app.close();
            assertHolds(app.start(), model);
            app.close();
            assertHolds(
                    app.with("spring.kafka.streams.state-dir=" + Scratch.directory())
                            .start(),
                    model);
        }
    }

    @Test
    void aLiveRowWithoutATimestampIsStored() {
        try (App app = reader().start()) {

            kafka.sendUnstamped(app.topic("rows"), "k", "row");

            assertHolds(app, Map.of("k", "row"));
            assertThat(kafka.read(app.topic("rows")))
                    .extracting(Message::timestamp)
                    .containsExactly(-1L);
        }
    }

    @Test
    void aStoreWhoseOffsetIsGoneIsRebuilt() {
        try (App app = reader()) {
            kafka.create(1, app.topic("rows"));
            kafka.send(app.topic("rows"), "gone", "row");
            app.start().close();
            kafka.send(app.topic("rows"), "gone", null);
            kafka.send(app.topic("rows"), "kept", "row");
            kafka.deleteBefore(app.topic("rows"), 2);

            assertThat(table(app.start()).find("gone")).isEmpty();
            assertHolds(app, Map.of("kept", "row"));
        }
    }

    @ParameterizedTest
    @CsvSource({"1,2", "86400000,1"})
    void aStoreThatWasAwayForLongerThanDeletesAreKeptIsRebuilt(String retention, int rowsRead) {
        try (Logs logs = new Logs("io.tributary.table");
                App app = reader()) {
            kafka.create(app.topic("rows"), Map.of("cleanup.policy", "compact", "delete.retention.ms", retention));
            kafka.send(app.topic("rows"), "a", "row");
            app.start().close();
            kafka.send(app.topic("rows"), "b", "row");

            app.start();

            assertThat(logs.containing("Loaded table '" + app.topic("rows") + "'"))
                    .last()
                    .asString()
                    .endsWith(": " + rowsRead + " rows read");
        }
    }

    @Test
    void aStopCutsARebuildShort() {
        try (App app = reader().streams("global.consumer.interceptor.classes=" + Stuck.class.getName())
                .start()) {
            kafka.delete(app.topic("rows"));
            kafka.create(1, app.topic("rows"));
            try (Kafka fresh = new Kafka(kafka.address())) {
                fresh.send(app.topic("rows"), "k", "row");
            }
            eventually(() -> assertThat(app.bean(StreamsStatus.class).condition())
                    .isEqualTo(StreamsStatus.Condition.LOADING_TABLES));
            Waits.block(Stuck.LOADING);

            new Thread(app::close).start();

            Waits.patiently()
                    .atMost(Duration.ofSeconds(25))
                    .until(() -> !app.context().isActive());
        }
    }

    @Test
    void aRestartThatKeepsFailingFailsLivenessUntilOneSucceeds() throws Exception {
        try (App app = App.on(kafka, Shop.class).complete().with("tributary.create-topics=own")) {
            kafka.create(1, app.topic("orders"), app.topic("customers"), app.topic("products"), app.topic("enriched"));
            app.start();
            kafka.delete(app.topic("products"));
            kafka.delete(app.topic("customers"));
            kafka.create(1, app.topic("customers"));
            eventually(() -> assertThat(app.probes()).containsExactly(503, 503));

            kafka.create(1, app.topic("products"));

            eventually(() -> assertThat(app.probes()).containsExactly(200, 200));
        }
    }

    private App reader() {
        return App.on(kafka, Reader.class).with("tributary.topics.${app}-rows.partitions=1");
    }

    private void write(App app, Integer partition, long time, String key, String row, Map<String, String> model) {
        kafka.send(new ProducerRecord<>(app.topic("rows"), partition, time, Message.bytes(key), Message.bytes(row)));
        model.put(key, row);
    }

    private static void assertHolds(App app, Map<String, String> model) {
        table(app).awaitCurrent(PATIENCE);
        model.forEach((key, row) ->
                assertThat(table(app).find(key).orElse(null)).as(key).isEqualTo(row));
    }

    private static GlobalTable<String, String> table(App app) {
        return app.bean(GlobalTables.class).table(app.topic("rows"), String.class, String.class);
    }

    static class Reader {
        Reader(GlobalTables tables, Environment settings) {
            tables.table(settings.getProperty("app") + "-rows", String.class, String.class);
        }
    }

    /** Holds up a load until it is interrupted. */
    public static class Stuck extends Interceptor {
        static final CountDownLatch LOADING = new CountDownLatch(1);

        @Override
        protected void seen(ConsumerRecords<byte[], byte[]> records) {
            if (Thread.currentThread().getName().startsWith("tributary-table")) {
                LOADING.countDown();
                Waits.block(new CountDownLatch(1));
            }
        }
    }
}
