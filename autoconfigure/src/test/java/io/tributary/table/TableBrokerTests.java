package io.tributary.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tributary.testing.App;
import io.tributary.testing.BothGuarantees;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Shop;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableBrokerTests {

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Kafka kafka = Kafka.shared();

    @BothGuarantees
    void aMalformedRowFailsOnlyItsRecordsLiveAndRestoredUntilItIsRepaired(String guarantee) {
        try (App app = App.on(kafka, Shop.class).guarantee(guarantee).start()) {
            put(app, "c1", "{broken");
            kafka.send(app.topic("orders"), "live", Shop.order("c1"));
            kafka.await(app.deadLetters(), 1);

            app.close();
            app.with("spring.kafka.streams.state-dir=" + Scratch.directory()).start();
            kafka.send(app.topic("orders"), "restored", Shop.order("c1"));
            assertThat(kafka.await(app.deadLetters(), 2))
                    .allMatch(letter -> letter.reason().equals("unreadable-row"));
            assertThatThrownBy(() -> customers(app).find("c1")).isInstanceOf(UnreadableRowException.class);

            put(app, "c1", Shop.ADA);
            kafka.send(app.topic("orders"), "repaired", Shop.order("c1"));
            assertThat(kafka.await(app.topic("enriched"), 1))
                    .extracting(Message::pair)
                    .containsExactly("repaired=Ada/p1?");
            assertThat(app.state()).isEqualTo(KafkaStreams.State.RUNNING);
        }
    }

    @BothGuarantees
    void abortedRowsMarkersAndRowsWithoutKeysNeitherShowNorHoldUpAwaitCurrent(String guarantee) {
        try (App app = App.on(kafka, Shop.class).guarantee(guarantee);
                Producer<byte[], byte[]> producer =
                        kafka.newProducer(Map.of("transactional.id", Kafka.unique("writer")))) {
            String topic = app.topic("customers");
            kafka.create(1, topic);
            app.start();
            producer.initTransactions();
            producer.beginTransaction();
            kafka.cluster().await(producer.send(Message.record(topic, "committed", Shop.ADA)));
            assertThatThrownBy(() -> customers(app).awaitCurrent(Duration.ofMillis(500)))
                    .isInstanceOf(TableNotReadyException.class);
            producer.commitTransaction();
            customers(app).awaitCurrent(PATIENCE);
            assertThat(customers(app).find("committed")).isPresent();

            put(app, null, Shop.ADA);
            producer.beginTransaction();
            kafka.cluster().await(producer.send(Message.record(topic, "aborted", Shop.ADA)));
            producer.abortTransaction();
            customers(app).awaitCurrent(PATIENCE);
            assertThat(customers(app).find("aborted")).isEmpty();

            for (String store : List.of("rocksdb", "memory")) {
                app.close();
                app.with("tributary.topics.${app}-customers.table.store=" + store)
                        .start();
                customers(app).awaitCurrent(PATIENCE);
                assertThat(customers(app).find("aborted")).isEmpty();
                assertThat(customers(app).find("committed")).isPresent();
            }
        }
    }

    @BothGuarantees
    void aStoreIsRebuiltWhenItsTopicIsRecreatedWhileStoppedOrRunning(String guarantee) {
        try (App app = App.on(kafka, Shop.class)
                .guarantee(guarantee)
                .with("tributary.topics.${app}-customers.partitions=1")
                .start()) {
            put(app, "old", Shop.ADA);
            app.close();
            recreate(app, "first", "second", "third");
            app.start();
            assertThat(Stream.of("old", "first", "third")
                            .map(key -> customers(app).find(key).isPresent()))
                    .containsExactly(false, true, true);

            recreate(app, "fourth");
            customers(app).awaitCurrent(PATIENCE);
            assertThat(Stream.of("first", "fourth")
                            .map(key -> customers(app).find(key).isPresent()))
                    .containsExactly(false, true);
            kafka.send(app.topic("orders"), "o1", Shop.order("fourth"));
            kafka.await(app.topic("enriched"), 1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"rocksdb", "memory"})
    void noLookupIsOlderThanAwaitCurrentPromised(String store) {
        App app = App.on(kafka, Shop.class)
                .streams("num.stream.threads=2", "linger.ms=1")
                .with("tributary.topics.${app}-customers.table.store=" + store);
        ExecutorService threads = Executors.newCachedThreadPool();
        try (app) {
            GlobalTable<String, Shop.Customer> table = customers(app.start().awaitRunning());
            List<String> keys = List.of("a", "b", "c");
            Future<?> reader = threads.submit(() -> {
                while (!Thread.currentThread().isInterrupted()) {
                    keys.forEach(table::find);
                    LockSupport.parkNanos(10_000);
                }
            });
            keys.stream()
                    .map(key -> threads.submit(() -> {
                        for (int version = 1; version <= 100; version++) {
                            kafka.send(app.topic("customers"), key, "{\"name\":\"" + version + "\"}");
                            table.awaitCurrent(PATIENCE);
                            assertThat(table.find(key)).contains(new Shop.Customer("" + version));
                            kafka.send(app.topic("orders"), key + version, Shop.order(key));
                        }
                    }))
                    .toList()
                    .forEach(kafka.cluster()::await);

            assertThat(kafka.await(app.topic("enriched"), 300))
                    .allSatisfy(
                            result -> assertThat(Integer.parseInt(result.value().replace("/p1?", "")))
                                    .isGreaterThanOrEqualTo(
                                            Integer.parseInt(result.key().substring(1))));
            assertThat(reader.cancel(true)).isTrue();
        } finally {
            threads.shutdownNow();
        }
    }

    private void recreate(App app, String... keys) {
        kafka.delete(app.topic("customers"));
        kafka.create(1, app.topic("customers"));
        try (Kafka fresh = new Kafka(kafka.address())) {
            Stream.of(keys).forEach(key -> fresh.send(app.topic("customers"), key, Shop.ADA));
        }
    }

    private void put(App app, String key, String row) {
        kafka.send(app.topic("customers"), key, row);
        customers(app).awaitCurrent(PATIENCE);
    }

    private static GlobalTable<String, Shop.Customer> customers(App app) {
        return app.bean(GlobalTables.class).table(app.topic("customers"), String.class, Shop.Customer.class);
    }
}
