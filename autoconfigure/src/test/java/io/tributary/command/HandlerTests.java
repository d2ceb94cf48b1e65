package io.tributary.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;

class HandlerTests {

    private static final String[] ADDRESS = {
        KafkaHeaders.REPLY_TOPIC,
        "tributary.responses.a",
        KafkaHeaders.CORRELATION_ID,
        "c",
        CommandHeaders.COMMAND_ID,
        "id",
        "traceparent",
        "t",
        "tenant",
        "x"
    };

    @Test
    void eventsInheritAllButTheReplyHeadersAndTakeEffectOnlyOnReturn() {
        try (Driver driver = App.offline(Desk.class)
                .with(
                        "tributary.command-handlers.desk.retry.max-retries=1",
                        "tributary.command-handlers.desk.retry.delay=1ms")
                .drive()) {
            driver.send("app-commands", "a", Desk.ask("hello"), ADDRESS)
                    .send("app-commands", "b", Desk.ask("reject"), ADDRESS)
                    .send("app-commands", "c", Desk.ask("throw"), ADDRESS);
            driver.send("app-commands", null, Desk.ask("hello"), ADDRESS)
                    .send("app-commands", "d", null, ADDRESS)
                    .send("app-commands", "e", Desk.ask("hello"), CommandHeaders.COMMAND_ID, "x".repeat(257));

            assertThat(driver.read("app-events"))
                    .singleElement()
                    .satisfies(event -> assertThat(event.headers())
                            .extracting(Header::key)
                            .containsExactly("traceparent", "tenant"));
            assertThat(driver.read("app.outbox"))
                    .allMatch(
                            response -> response.header("traceparent").equals("t") && response.header("tenant") == null)
                    .extracting(response ->
                            response.header(CommandHeaders.STATUS) + " " + response.header(CommandHeaders.ERROR_CODE))
                    .containsExactly(
                            "ok null",
                            "rejected no",
                            "failed step-failed",
                            "rejected null-key",
                            "failed unreadable-record");
            assertThat(driver.deadLetters()).extracting(Message::key).containsExactly("c", "d");
            assertThat(driver.app().bean(Desk.class).calls).hasValue(4);
        }
    }

    @Test
    void resultsAndRejectionsAreRememberedByTheServersClockAndFailuresAreNot() {
        try (Driver driver = App.offline(Desk.class).drive()) {
            AtomicInteger calls = driver.app().bean(Desk.class).calls;
            Runnable all = () -> Stream.of("hello", "reject", "throw")
                    .forEach(text -> driver.send("app-commands", text, Desk.ask(text), ADDRESS));
            all.run();
            driver.send(
                    "app-commands",
                    new TestRecord<>(
                            Message.bytes("fast"),
                            Message.bytes(Desk.ask("clock")),
                            Driver.START.plus(Duration.ofDays(1))));
            driver.advance(Duration.ofMinutes(59));
            all.run();
            assertThat(calls).hasValue(5);

            driver.advance(Duration.ofMinutes(1));
            try (KeyValueIterator<Object, Object> left =
                    driver.kafkas().getKeyValueStore("desk.commands").all()) {
                assertThat(left.hasNext()).isFalse();
            }
            all.run();
            assertThat(calls).hasValue(8);
        }
    }

    @Test
    void aDeliveredFailureIsNotGivenToARetryButAResponseIsGivenToEveryMapping() {
        try (Driver driver = App.offline()
                .with("tributary.responses.routing=mapping", "tributary.responses.router=true")
                .drive()) {
            String mappings = "tributary.response-mappings";
            String shared = "tributary.shared-responses";
            driver.send(shared, "id", null, CommandHeaders.STATUS, "FAILED")
                    .send(mappings, "id", "first")
                    .send(mappings, "id", "retry")
                    .send(mappings, "id", "bad name")
                    .send(mappings, null, "x");
            driver.send(shared, "id", "done").send(mappings, "id", "later\r\n").advance(Duration.ofHours(1));
            driver.send(mappings, "id", "too-late")
                    .send(shared, "big", "x".repeat(1_048_000))
                    .send(mappings, "big", "big");

            assertThat(driver.read("app.outbox"))
                    .extracting(response -> response.key() + " " + response.header(CommandHeaders.STATUS))
                    .containsExactly("first failed", "first ok", "retry ok", "later ok", "big failed");
        }
    }

    @Test
    void mistakesFailAtStartup() {
        assertThat(App.offline(Desk.class)
                        .with("tributary.command-handlers.desk.events=")
                        .failure())
                .contains("Command handler 'desk' has no 'events'", "goes nowhere");
        assertThat(App.offline(Desk.class, Rival.class).failure())
                .contains("Command handler 'rival' and Command handler 'desk' both own the topic 'app-commands'.");
        assertThat(App.offline(Sender.class)
                        .with("tributary.create-topics=none")
                        .failure())
                .contains("tributary.client.response-topic");
        assertThat(App.offline(Sender.class)
                        .with("tributary.client.sweep-after=1m")
                        .failure())
                .contains("at least three times heartbeat-interval");
    }

    static class Rival {
        @Bean
        @CommandHandler(from = "app-commands")
        CommandFunction<String, String, Void, String> rival() {
            return (key, command, context) -> command;
        }
    }

    static class Sender {
        @Bean
        CommandClient<String, String, String> client(CommandClients clients) {
            return clients.client("app-commands", String.class, String.class, String.class);
        }
    }
}
