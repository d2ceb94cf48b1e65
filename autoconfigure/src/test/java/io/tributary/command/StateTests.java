package io.tributary.command;

import static io.tributary.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ResponseStats;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.Assert;

class StateTests {
    private static final String[] ADDRESS = {KafkaHeaders.REPLY_TOPIC, "tributary.responses.a"};

    @Test
    void onlyAnAcceptedCommandThatSetsTheStateChangesItAndNoVersionIsUsedTwice() {
        try (Driver driver = App.offline(Notes.class).drive()) {
            Stream.of("a", "reject", "throw", "grow", "look", "b", "delete", "c")
                    .forEach(command -> driver.send("commands", "k", command, ADDRESS));

            assertThat(driver.read("notes"))
                    .extracting(state -> state.header(CommandHeaders.VERSION) + " " + state.value())
                    .containsExactly("1 [\"a\"]", "2 [\"a\",\"b\"]", "3 null", "4 [\"c\"]");
            assertThat(outcomes(driver))
                    .containsExactly(
                            "null 1",
                            "no 1",
                            "step-failed null",
                            "unwritable-output null",
                            "null 1",
                            "null 2",
                            "null 3",
                            "null 4");
            assertThat(driver.read("events"))
                    .extracting(Message::value)
                    .containsExactly("a", "look", "b", "delete", "c");
        }
    }

    @Test
    void aRetryIsRecognisedBeforeTheVersionIsCompared() {
        try (Driver driver = App.offline(Notes.class).drive()) {
            for (String id : List.of("one", "one", "two")) {
                driver.send(
                        "commands",
                        "k",
                        "a",
                        ADDRESS[0],
                        ADDRESS[1],
                        CommandHeaders.COMMAND_ID,
                        id,
                        CommandHeaders.EXPECTED_VERSION,
                        "0");
            }

            assertThat(outcomes(driver)).containsExactly("null 1", "null 1", "version-conflict 1");
        }
    }

    @Test
    void sealedCommandsAndEventsNeedNoAnnotations() {
        try (Driver driver = App.offline(Bank.class)
                .with("tributary.topics.app-bank.strict=true")
                .drive()) {
            driver.send("app-bank", "k", json("{'amount':5,'@type':'Deposit'}"))
                    .send("app-bank", "k", json("{'@type':'Withdraw','amount':2}"))
                    .send("app-bank", "k", json("{'amount':2}"));

            assertThat(driver.pairs("app-bookings"))
                    .containsExactly(
                            json("k={'@type':'Deposited','amount':5}"), json("k={'@type':'Withdrawn','amount':2}"));
            assertThat(driver.deadLetters())
                    .singleElement()
                    .matches(letter ->
                            letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE).contains("@type"));
        }
    }

    @Test
    void replyHeadersCanHaveOtherNamesAndAPartitionAsText() {
        try (Logs logs = new Logs("io.tributary.command");
                Driver driver = App.offline(Notes.class)
                        .with(
                                "tributary.responses.headers.reply-topic=replyTo",
                                "tributary.responses.headers.correlation-id=corr")
                        .drive()) {
            for (String partition : List.of("0", " 12\r\n", "1000", "\0\0\0\3", "first")) {
                driver.send(
                        "commands", "k", "a", "replyTo", "there", "corr", "c", KafkaHeaders.REPLY_PARTITION, partition);
            }

            assertThat(driver.records("app.outbox"))
                    .allMatch(response -> response.headers().lastHeader("corr") != null)
                    .extracting(
                            response -> OutboxEntry.fromBytes(response.value()).partition())
                    .containsExactly(0, 12, 1000, 3);
            assertThat(driver.read("events"))
                    .allMatch(event -> event.header("replyTo") == null && event.header("corr") == null);
            assertThat(driver.app().bean(ResponseStats.class).outcomes().byName())
                    .containsEntry("illegal-address", 1L);
            assertThat(logs.containing("commands-0@4 gets no response, as its reply partition"))
                    .hasSize(1);
        }
    }

    @Test
    void readingAHandlersEventsAsATableIsWarnedOfAndStatesNeedState() {
        try (Logs logs = new Logs("io.tributary.command");
                App app = App.offline(Shop.class, Desk.class)
                        .with("tributary.command-handlers.desk.events=app-customers")) {
            app.start();
            assertThat(logs.containing("writes its events to 'app-customers', which this application reads as a table"))
                    .hasSize(1);
        }
        assertThat(App.offline(Desk.class)
                        .with("tributary.command-handlers.desk.states=s")
                        .failure())
                .contains("but no state", "StatefulCommandFunction");
    }

    private static List<String> outcomes(Driver driver) {
        return driver.read("app.outbox").stream()
                .map(response ->
                        response.header(CommandHeaders.ERROR_CODE) + " " + response.header(CommandHeaders.VERSION))
                .toList();
    }

    /** Changes its state object before it decides. */
    static class Notes {
        @Bean
        @CommandHandler(from = "commands", events = "events", states = "notes")
        StatefulCommandFunction<String, String, List<String>, String, String> notes() {
            return (key, command, context) -> {
                List<String> notes = context.state().orElseGet(ArrayList::new);
                notes.add(command.equals("grow") ? "x".repeat(1_100_000) : command);
                context.emit(key, command);
                if (!command.equals("look")) {
                    context.setState(command.equals("delete") ? null : notes);
                }
                Assert.state(!command.equals("throw"), "asked to");
                if (command.equals("reject")) {
                    throw new CommandRejectedException("no", "Not today");
                }
                return "ok";
            };
        }
    }
}
