package io.tributary.command;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.client.PendingCalls;
import io.tributary.internal.Counts;
import io.tributary.testing.App;
import io.tributary.testing.BothGuarantees;
import io.tributary.testing.Kafka;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.Tag;
import org.springframework.kafka.support.KafkaHeaders;

@Tag("faults")
class TroubleBrokerTests {

    private final Kafka kafka = Kafka.shared();

    @BothGuarantees
    void badAddressesHoldUpNoHealthyClientAndGetNothing(String guarantee) {
        App server = App.on(kafka, Desk.class)
                .guarantee(guarantee)
                .with(
                        "tributary.responses.delivery-timeout=5s",
                        "tributary.responses.max-destinations=8",
                        "tributary.responses.max-buffered=100KB");
        try (server;
                App healthy = App.on(kafka).start()) {
            String deleted = Kafka.unique("tributary.responses.deleted");
            String forbidden = server.topic("payments");
            kafka.create(1, deleted, forbidden);
            server.start();
            kafka.send(server.topic("commands"), "k", Desk.ask("hello"), KafkaHeaders.REPLY_TOPIC, deleted);
            kafka.await(deleted, 1);
            kafka.delete(deleted);

            CommandClient<String, Desk.Ask, Desk.Told> client = Desk.client(healthy, server);
            for (int round = 0; round < 30; round++) {
                for (String address : Arrays.asList(
                        deleted, "tributary.responses.never" + round, "tributary.responses.a b\n", forbidden, null)) {
                    kafka.send(server.topic("commands"), "k", Desk.ask("grow 5000"), KafkaHeaders.REPLY_TOPIC, address);
                }
                assertThat(Desk.answer(client.send("k", new Desk.Ask("round " + round))))
                        .isEqualTo("round " + round);
            }

            Counts<ResponseStats.Outcome> outcomes =
                    server.bean(ResponseStats.class).outcomes();
            eventually(() -> assertThat(
                            outcomes.get(ResponseStats.Outcome.EXPIRED) + outcomes.get(ResponseStats.Outcome.EVICTED))
                    .isEqualTo(60));
            assertThat(outcomes.get(ResponseStats.Outcome.EVICTED)).isPositive();
            assertThat(outcomes.byName())
                    .containsAllEntriesOf(
                            Map.of("delivered", 31L, "no-address", 30L, "illegal-address", 30L, "not-allowed", 30L));
            assertThat(kafka.read(forbidden)).isEmpty();
            assertThat(server.state()).isEqualTo(KafkaStreams.State.RUNNING);
        }
    }

    @BothGuarantees
    void eachTroubleEndsJustItsOwnCall(String guarantee) {
        String replies = Kafka.unique("tributary.responses.small");
        kafka.create(replies, Map.of("max.message.bytes", "20000"));
        try (App server = App.on(kafka, Desk.class).guarantee(guarantee).start();
                App app = App.on(kafka)
                        .with("tributary.client.max-in-flight=2", "tributary.client.response-topic=" + replies)
                        .start()) {
            CommandClient<String, Desk.Ask, Desk.Told> client = Desk.client(app, server);
            CommandClient<String, String, Long> mistyped = app.bean(CommandClients.class)
                    .client(server.topic("commands"), String.class, String.class, Long.class);
            PendingCalls pending = app.bean(PendingCalls.class);

            assertThat(Desk.failure(client.send("k", new Desk.Ask("reject"))))
                    .isInstanceOf(CommandRejectedException.class)
                    .hasMessage("Not today")
                    .hasFieldOrPropertyWithValue("code", "no");
            assertFailed(mistyped.send("k", "{broken"), "unreadable-record");
            assertFailed(mistyped.send("k", Desk.ask("hello")), "unreadable-response");
            assertFailed(client.send("k", new Desk.Ask("throw")), "step-failed");
            assertFailed(client.send("k", new Desk.Ask("grow 1100000")), "unwritable-output");
            assertFailed(client.send("k", new Desk.Ask("grow 30000")), "undeliverable-response");
            assertThat(Desk.failure(client.send("k", new Desk.Ask("x".repeat(1_100_000)))))
                    .isInstanceOf(CommandNotSentException.class);
            assertThat(Desk.failure(client.await("id", Duration.ofSeconds(1))))
                    .isInstanceOf(CommandNotSentException.class)
                    .hasMessageContaining("routing=mapping");

            SendOptions hasty =
                    SendOptions.defaults().withTimeout(Duration.ofSeconds(1)).withId("hasty");
            CompletableFuture<String> nowhere = app.bean(CommandClients.class)
                    .client("no-such-topic", String.class, String.class, String.class)
                    .send("k", "v", hasty);
            assertThat(Desk.failure(nowhere))
                    .isInstanceOf(CommandNotSentException.class)
                    .hasMessageContaining("'no-such-topic'");
            assertThat(Desk.failure(client.send("k", new Desk.Ask("block"), hasty)))
                    .isInstanceOf(CommandTimeoutException.class)
                    .hasFieldOrPropertyWithValue("commandId", "hasty");
            CompletableFuture<Desk.Told> cancelled = client.send("k", new Desk.Ask("cancelled"));
            CompletableFuture<String> thread = client.send("k", new Desk.Ask("queued"))
                    .thenApply(told -> Thread.currentThread().getName());
            assertThat(Desk.failure(client.send("k", new Desk.Ask("too many"))))
                    .isInstanceOf(CommandNotSentException.class)
                    .hasMessageContaining("max-in-flight");
            cancelled.cancel(false);
            assertThat(pending.inFlight()).isOne();
            server.bean(Desk.class).letGo.countDown();
            eventually(
                    () -> assertThat(thread).isCompletedWithValueMatching(name -> name.startsWith("tributary-calls")));
            assertThat(pending.unmatched()).isPositive();

            server.close();
            int sent = kafka.read(server.topic("commands")).size();
            CompletableFuture<Desk.Told> atShutdown = client.send("k", new Desk.Ask("unanswered"));
            kafka.await(server.topic("commands"), sent + 1);
            app.close();
            assertThat(Desk.failure(atShutdown))
                    .isInstanceOf(CommandTimeoutException.class)
                    .hasMessageContaining("stopping");
            assertThat(Desk.failure(client.send("k", new Desk.Ask("after"))))
                    .isInstanceOf(CommandNotSentException.class);
            assertThat(pending.inFlight()).isZero();
            assertThat(kafka.topics()).contains(replies);
        }
    }

    @BothGuarantees
    void aCommandThatIsRunningAtShutdownIsStillAnswered(String guarantee) {
        try (App app = App.on(kafka, Desk.class).guarantee(guarantee).start()) {
            Desk desk = app.bean(Desk.class);
            KafkaStreams streams = app.factory().getKafkaStreams();
            Desk.answer(Desk.client(app, app).send("k", new Desk.Ask("first")));
            CompletableFuture<Desk.Told> call = Desk.client(app, app).send("k", new Desk.Ask("block"));
            eventually(() -> assertThat(desk.calls).hasValue(2));

            new Thread(app::close).start();
            eventually(() -> assertThat(streams.state()).isEqualTo(KafkaStreams.State.PENDING_SHUTDOWN));
            desk.letGo.countDown();
            assertThat(Desk.answer(call)).isEqualTo("block");
        }
    }

    private static void assertFailed(CompletableFuture<?> call, String reason) {
        assertThat(Desk.failure(call))
                .isInstanceOf(CommandFailedException.class)
                .hasFieldOrPropertyWithValue("reason", reason)
                .hasMessageNotContaining("\tat ");
    }
}
