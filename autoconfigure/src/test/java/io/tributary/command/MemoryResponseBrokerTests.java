package io.tributary.command;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.support.KafkaHeaders;

/** Under exactly-once, responses go from memory, and the outbox only makes up for what could not. */
class MemoryResponseBrokerTests {

    private static final String EXACTLY_ONCE = "exactly_once_v2";

    private final Kafka kafka = Kafka.shared();
    private final String replies = Kafka.unique("tributary.responses.memory");
    private final App app =
            App.on(kafka, Desk.class).guarantee(EXACTLY_ONCE).with("tributary.topics.${app}-commands.partitions=1");

    @AfterEach
    void stop() {
        app.close();
    }

    @Test
    void aResponseSkipsTheOutboxAndARestartDoesNotSendItAgain() {
        kafka.create(1, replies);
        app.start();
        ask("first");
        assertThat(answers(1)).containsExactly("first");
        app.close();

        List<String> stored = stored();
        assertThat(stored.get(0)).matches("01000000016b000000056669727374=01.{16}0{16}.*00000001");
        assertThat(stored.get(1)).matches("00=01.{16}0{16}0{13}3e8");
        assertThat(stored).endsWith("00=");
        app.start();
        ask("second");
        assertThat(answers(2)).containsExactly("first", "second");
        assertThat(outbox()).isEmpty();
    }

    @Test
    void theNextOwnerSendsWhatWasNotDeliveredWhateverItsSettings() {
        leaveUndelivered("first", "reject", "throw", "first");

        app.guarantee("at_least_once")
                .with(
                        "tributary.command-handlers.desk.deduplication-window=1ms",
                        "spring.kafka.streams.state-dir=" + Scratch.directory())
                .start();

        assertThat(kafka.await(replies, 4))
                .extracting(response -> response.header(KafkaHeaders.CORRELATION_ID))
                .containsExactlyInAnyOrder("first", "reject", "throw", "first");
        assertThat(app.bean(Desk.class).calls).hasValue(0);
    }

    @Test
    @Tag("long")
    void anInstanceThatTakesOverSendsThemAndThenAnswersFromMemory() {
        String[] many =
                IntStream.range(0, 2_500).mapToObj(number -> "n" + number).toArray(String[]::new);
        leaveUndelivered(many);
        try (App other =
                App.on(kafka, app.id(), Desk.class).guarantee(EXACTLY_ONCE).start()) {
            assertThat(answers(many.length)).containsExactlyInAnyOrder(many);
            int recovered = outbox().size();

            ask("later");

            assertThat(answers(many.length + 1)).endsWith("later");
            assertThat(outbox()).hasSize(recovered);
            assertThat(other.bean(Desk.class).calls).hasValue(1);
        }
    }

    @Test
    @Tag("long")
    void commandsThatAreGoneAreToldOfAndTheOthersAreAnswered() {
        leaveUndelivered("gone", "kept");
        kafka.deleteBefore(app.topic("commands"), 1);

        try (Logs logs = new Logs("io.tributary.command.internal.handler.ResponseRecovery")) {
            app.start();
            assertThat(answers(1)).containsExactly("kept");
            assertThat(logs.containing(app.topic("commands")))
                    .singleElement()
                    .asString()
                    .contains("may be lost, as their commands have been deleted");
        }
    }

    @Test
    @Tag("long")
    void aCommandThatEndsDuringAStopIsAnsweredOnce() {
        kafka.create(1, replies);
        Desk desk = app.start().bean(Desk.class);
        KafkaStreams streams = app.factory().getKafkaStreams();
        ask("block");
        eventually(() -> assertThat(desk.calls).hasValue(1));
        CompletableFuture<Void> stopped = CompletableFuture.runAsync(app::close, work -> new Thread(work).start());
        eventually(() -> assertThat(streams.state()).isEqualTo(KafkaStreams.State.PENDING_SHUTDOWN));
        desk.letGo.countDown();
        stopped.join();

        app.start();
        ask("after");

        assertThat(answers(2)).containsExactlyInAnyOrder("block", "after");
    }

    @Test
    @Tag("long")
    void responsesThatFillTheirRoomInAnOpenTransactionDelayNoOtherThread() {
        kafka.create(1, replies);
        kafka.create(2, app.topic("commands"));
        kafka.sendAll(Stream.of("first", "block").map(text -> command(text, 0)));
        app.with("tributary.responses.max-buffered=4KB", "tributary.topics.${app}-commands.partitions=2")
                .streams("num.stream.threads=2", "transaction.timeout.ms=120000", "max.poll.records=2")
                .start();
        Desk desk = app.bean(Desk.class);
        eventually(() -> assertThat(desk.calls).hasValue(2));

        kafka.send(command("beside", 1));

        eventually(() -> assertThat(kafka.read(replies))
                .anyMatch(response -> response.value().contains("beside")));
        desk.letGo.countDown();
        assertThat(answers(3)).containsExactlyInAnyOrder("first", "block", "beside");
    }

    @Test
    @Tag("long")
    void anInstanceThatCannotSendLeavesThatToAnother() {
        kafka.create(1, replies);
        app.streams("producer.interceptor.classes=" + BrokenSenders.NeverStarting.class.getName())
                .start();
        ask("first");
        eventually(() -> assertThat(outbox()).hasSize(1));

        try (App other =
                App.on(kafka, app.id(), Desk.class).guarantee(EXACTLY_ONCE).start()) {
            assertThat(answers(1)).containsExactly("first");
            assertThat(other.bean(Desk.class).calls).hasValue(0);
        }
    }

    @Test
    @Tag("long")
    void whatAFailedSenderHadAcceptedIsSentByItsSuccessor() {
        kafka.create(1, replies);
        app.streams("producer.partitioner.class=" + BrokenSenders.FailingOnce.class.getName())
                .start();

        ask("first");

        assertThat(answers(1)).containsExactly("first");
        assertThat(BrokenSenders.FailingOnce.STRUCK).isTrue();
        assertThat(outbox()).isEmpty();
    }

    @Test
    @Tag("long")
    void noCallIsLeftUnansweredOrRunTwiceAsInstancesComeAndGo() {
        app.with("tributary.topics.${app}-commands.partitions=4").start();
        try (App caller = App.on(kafka).with("tributary.client.timeout=80s").start();
                App other = App.on(kafka, app.id(), Desk.class).guarantee(EXACTLY_ONCE)) {
            CommandClient<String, Desk.Ask, Desk.Told> client = Desk.client(caller, app);
            CompletableFuture<Void> roll = CompletableFuture.runAsync(
                    () -> {
                        other.start();
                        eventually(
                                () -> assertThat(other.bean(Desk.class).calls).hasPositiveValue());
                        app.close();
                    },
                    work -> new Thread(work).start());
            List<String> asked = new ArrayList<>();
            while (!roll.isDone()) {
                List<String> texts = IntStream.range(0, 20)
                        .mapToObj(number -> "n" + (asked.size() + number))
                        .toList();
                List<CompletableFuture<Desk.Told>> calls = texts.stream()
                        .map(text -> client.send(text, new Desk.Ask(text)))
                        .toList();
                assertThat(calls).map(Desk::answer).isEqualTo(texts);
                asked.addAll(texts);
            }
            roll.join();
            assertThat(kafka.await(app.topic("events"), asked.size()))
                    .map(Message::key)
                    .hasSameElementsAs(asked);
        }
    }

    /** Has the commands handled while their reply topic is missing, which is made once the application has stopped. */
    private void leaveUndelivered(String... texts) {
        app.start();
        kafka.sendAll(Stream.of(texts).map(text -> command(text, 0)));
        eventually(() -> assertThat(kafka.committed(app.id()).values())
                .anyMatch(committed -> committed.offset() == texts.length));
        app.close();
        kafka.create(1, replies);
    }

    private void ask(String text) {
        kafka.send(command(text, 0));
    }

    private ProducerRecord<byte[], byte[]> command(String text, int partition) {
        ProducerRecord<byte[], byte[]> command = Message.record(
                app.topic("commands"),
                "k",
                Desk.ask(text),
                KafkaHeaders.REPLY_TOPIC,
                replies,
                KafkaHeaders.CORRELATION_ID,
                text,
                CommandHeaders.COMMAND_ID,
                text);
        return new ProducerRecord<>(command.topic(), partition, command.key(), command.value(), command.headers());
    }

    private List<String> answers(int count) {
        return kafka.await(replies, count).stream()
                .map(response -> response.json().get("text").asString())
                .toList();
    }

    private List<Message> outbox() {
        return kafka.read(app.id() + ".outbox");
    }

    /** The changelog of handled commands, in hex. */
    private List<String> stored() {
        List<String> entries = new ArrayList<>();
        HexFormat hex = HexFormat.of();
        kafka.scan(
                app.topic("desk.commands-changelog"),
                record -> entries.add(hex.formatHex(record.key()) + "="
                        + (record.value() == null ? "" : hex.formatHex(record.value()))));
        return entries;
    }
}
