package io.tributary.command;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tributary.command.internal.client.PendingCalls;
import io.tributary.internal.cluster.Cluster;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.table.TableNotReadyException;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.Environment;
import org.springframework.kafka.support.KafkaHeaders;

class StateBrokerTests {
    private static final SendOptions ANY = SendOptions.defaults();

    private final Kafka kafka = Kafka.shared();

    @Test
    void concurrentCommandsLoseNoMoneyAndACallerReadsItsOwnWriteAlsoAfterARestart() {
        try (App app = App.on(kafka, Bank.class, Accounts.class)
                .with("tributary.command-handlers.accounts.pipeline=bank")
                .start()) {
            CommandClient<String, Bank.Request, Bank.Account> bank = Bank.client(app, app.id());
            Stream.generate(() -> bank.send("a", new Bank.Deposit(1)))
                    .limit(100)
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(Stream.generate(() -> bank.send("a", new Bank.Withdraw(100))).limit(2).toList().stream()
                            .map(Desk::failure)
                            .filter(Objects::nonNull))
                    .singleElement()
                    .isInstanceOf(CommandRejectedException.class);
            app.close();

            CommandClient<String, Bank.Request, Bank.Account> again = Bank.client(app.start(), app.id());
            for (int count = 1; count <= 20; count++) {
                Versioned<Bank.Account> answer = again.sendVersioned(
                                "a", new Bank.Deposit(1), ANY.withExpectedVersion(100 + count))
                        .join();
                assertThat(app.bean(Accounts.class).table.awaitVersion("a", answer.version(), Duration.ofSeconds(30)))
                        .contains(new Bank.Account(count));
            }
            assertThatThrownBy(() -> app.bean(Accounts.class).table.awaitVersion("a", 999, Duration.ofMillis(200)))
                    .isInstanceOf(TableNotReadyException.class);
        }
    }

    @Test
    void aCommandInAnotherPartitionThanItsKeysIsRefused() {
        try (App app = App.on(kafka, Bank.class).start()) {
            String replies = "tributary.responses." + app.id();
            kafka.create(1, replies);
            for (int partition = 0; partition < 2; partition++) {
                ProducerRecord<byte[], byte[]> command = Message.record(
                        app.topic("bank"),
                        "a",
                        "{\"@type\":\"Deposit\",\"amount\":1}",
                        KafkaHeaders.REPLY_TOPIC,
                        replies);
                kafka.send(new ProducerRecord<>(
                        command.topic(), partition, command.key(), command.value(), command.headers()));
            }

            assertThat(kafka.await(replies, 2))
                    .extracting(response -> response.header(CommandHeaders.ERROR_CODE))
                    .containsExactlyInAnyOrder(null, "wrong-partition");
            kafka.await(app.topic("accounts"), 1);
        }
    }

    @Test
    void anOpenTransactionDelaysNoOtherThreadsResponsesEvenWithAnOutboxOfOnePartition() {
        try (App app = App.on(kafka, Desk.class)
                .streams(
                        "num.stream.threads=2",
                        "transaction.timeout.ms=120000",
                        "max.poll.records=2",
                        "producer.linger.ms=0")) {
            kafka.create(2, app.topic("commands"));
            kafka.create(1, app.id() + ".outbox");
            String replies = "tributary.responses." + app.id();
            kafka.create(1, replies);
            // The first command opens a transaction on the outbox, and the second keeps it open.
            kafka.sendAll(Stream.of("first", "block").map(text -> ask(app, 0, text, replies)));
            app.start();
            eventually(() -> assertThat(app.bean(Desk.class).calls).hasValue(2));
            eventually(() -> assertThat(kafka.cluster()
                            .endOffsets(kafka.cluster()
                                    .describe(List.of(app.id() + ".outbox"))
                                    .get(app.id() + ".outbox"))
                            .get(0))
                    .isPositive());
            kafka.send(ask(app, 1, "other", replies));

            eventually(() -> assertThat(kafka.read(replies))
                    .extracting(response -> response.json().get("text").asString())
                    .contains("other")
                    .doesNotContain("block"));
            app.bean(Desk.class).letGo.countDown();
            kafka.await(replies, 3);
            eventually(() -> assertThat(lagOf(app.id() + ".dispatcher", app.id() + ".outbox"))
                    .isZero());
        }
    }

    @Test
    void slowCallbacksTakeABoundedNumberOfThreads() {
        CountDownLatch letGo = new CountDownLatch(1);
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        try (App app = App.on(kafka, Desk.class).start()) {
            CommandClient<String, Desk.Ask, Desk.Told> desk = Desk.client(app, app);
            Desk.Ask blocked = new Desk.Ask("block");
            List<CompletableFuture<Void>> calls = Stream.generate(
                            () -> desk.send("k", blocked).thenRun(() -> {
                                threads.add(Thread.currentThread());
                                Waits.block(letGo);
                            }))
                    .limit(1_000)
                    .toList();
            app.bean(Desk.class).letGo.countDown();

            eventually(() -> assertThat(app.bean(PendingCalls.class).inFlight()).isZero());
            eventually(() -> assertThat(threads).hasSize(200));
            letGo.countDown();
            calls.forEach(CompletableFuture::join);
            assertThat(threads).hasSize(200);
        }
    }

    @Test
    void callbacksThatWaitForOtherCallsDoNotBlockThose() {
        try (App app = App.on(kafka, Desk.class).start()) {
            CommandClient<String, Desk.Ask, Desk.Told> desk = Desk.client(app, app);
            Desk.Ask ask = new Desk.Ask("block");
            List<CompletableFuture<Desk.Told>> calls = Stream.generate(() -> desk.send("k", ask)
                            .thenApply(first -> desk.send("k", ask).join()))
                    .limit(500)
                    .toList();
            app.bean(Desk.class).letGo.countDown();

            eventually(() -> assertThat(calls).allMatch(call -> call.isDone() && !call.isCompletedExceptionally()));
        }
    }

    @Test
    void aMappingThatCannotBeWrittenKeepsItsCommandBack() {
        String mappings = Kafka.unique("mappings");
        kafka.create(mappings, Map.of("max.message.bytes", "20"));
        try (App client = App.on(kafka)
                .with("tributary.responses.routing=mapping", "tributary.responses.mapping-topic=" + mappings)
                .start()) {
            kafka.create(1, client.topic("commands"));

            assertThat(Desk.failure(Desk.client(client, client).send("k", new Desk.Ask("hello"))))
                    .isInstanceOf(CommandNotSentException.class)
                    .hasMessageContaining("its mapping cannot be written");
            assertThat(kafka.read(client.topic("commands"))).isEmpty();
        }
    }

    @Test
    void aReadyMadeTopicThatGainsPartitionsIsNotReadAgain() {
        String replies = Kafka.unique("tributary.responses.ready");
        kafka.create(1, replies);
        kafka.send(replies, null, "old", KafkaHeaders.CORRELATION_ID, "old");
        try (App app = App.on(kafka, Desk.class)
                .with("tributary.client.response-topic=" + replies, "tributary.client.heartbeat-interval=100ms")
                .start()) {
            Desk.answer(Desk.client(app, app).send("k", new Desk.Ask("hello")));
            kafka.cluster().grow(replies, 2);
            try (Producer<byte[], byte[]> fresh = kafka.newProducer(Map.of())) {
                kafka.cluster()
                        .await(fresh.send(new ProducerRecord<>(
                                replies,
                                1,
                                Message.bytes("key"),
                                Message.bytes("new"),
                                Message.record(replies, null, null, KafkaHeaders.CORRELATION_ID, "new")
                                        .headers())));
            }

            eventually(
                    () -> assertThat(app.bean(PendingCalls.class).unmatched()).isPositive());
            Waits.steadily(
                    Duration.ofMillis(500),
                    () -> assertThat(app.bean(PendingCalls.class).unmatched()).isOne());
        }
    }

    private long lagOf(String group, String topic) {
        Cluster cluster = kafka.cluster();
        return cluster.endOffsets(cluster.describe(List.of(topic)).get(topic)).values().stream()
                        .mapToLong(end -> end)
                        .sum()
                - cluster
                        .await(cluster.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                        .values()
                        .stream()
                        .mapToLong(OffsetAndMetadata::offset)
                        .sum();
    }

    private static ProducerRecord<byte[], byte[]> ask(App app, int partition, String text, String replies) {
        return new ProducerRecord<>(
                app.topic("commands"),
                partition,
                Message.bytes(text),
                Message.bytes(Desk.ask(text)),
                Message.record(replies, null, null, KafkaHeaders.REPLY_TOPIC, replies)
                        .headers());
    }

    static class Accounts {
        final GlobalTable<String, Bank.Account> table;

        Accounts(GlobalTables tables, Environment environment) {
            table = tables.table(environment.resolvePlaceholders("${app}-accounts"), String.class, Bank.Account.class);
        }
    }
}
