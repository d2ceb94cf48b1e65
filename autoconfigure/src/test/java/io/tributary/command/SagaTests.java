package io.tributary.command;

import static io.tributary.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.function.StreamFunction;
import io.tributary.internal.SagaHeaders;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;

class SagaTests {

    private static final String SCRIPT = "app-script";
    private static final String DONE = "app-done";

    @Test
    void aTimerFiresOnceAtItsTimeUnlessItIsCancelledOrReplaced() {
        try (Driver driver = App.offline(Script.class).drive()) {
            driver.send(SCRIPT, "a", "in 1000 x now; in 1000 y never; in 500 z never", "traceparent", "t1")
                    .send(SCRIPT, "b", "in 1000 y other; cancel none");
            driver.send(SCRIPT, "a", "cancel y; in 2000 z last").send(SCRIPT, "a", "cancel x; in 1 w never; reject");
            driver.read(DONE);
            assertThat(driver.app().stats("scripted").timers().sum()).isEqualTo(3);

            driver.run(Duration.ofMillis(950));
            assertThat(driver.read(DONE)).isEmpty();
            driver.run(Duration.ofMillis(50));
            assertThat(driver.read(DONE))
                    .extracting(
                            Message::pair,
                            event -> event.header("traceparent"),
                            event -> event.header(SagaHeaders.TIMER))
                    .containsExactly(tuple("a=2026-01-01T00:00:01Z", "t1", null), tuple("b=other", null, null));
            driver.run(Duration.ofSeconds(9));
            assertThat(driver.pairs(DONE)).containsExactly("a=last");
            assertThat(driver.app().stats("scripted").timers().sum()).isZero();
        }
    }

    @Test
    void aTimerFiresAfterTheOnlyOneBeforeItWasCancelled() {
        try (Driver driver = App.offline(Script.class).drive()) {
            driver.send(SCRIPT, "a", "in 1000 x never")
                    .send(SCRIPT, "a", "cancel x")
                    .run(Duration.ofSeconds(2));
            driver.send(SCRIPT, "b", "in 1000 x later").run(Duration.ofSeconds(1));

            assertThat(driver.pairs(DONE)).endsWith("b=later").doesNotContain("a=never");
        }
    }

    @Test
    void aCommandCancelsATimerThatHasFallenDueBehindIt() {
        try (Driver driver = App.offline(Script.class).drive()) {
            driver.send(SCRIPT, "a", "in 10 first cancel second; in 20 second never")
                    .read(DONE);
            driver.advance(Duration.ofSeconds(1));

            assertThat(driver.pairs(DONE)).containsExactly("a=cancel second");
            assertThat(driver.app().stats("scripted").drops().byName()).containsEntry("cancelled", 1L);
        }
    }

    @ParameterizedTest
    @CsvSource({"send script b reject, Not today", "send audits b reject, Not audited", "in 1 x reject, Not today"})
    void aRejectionThatNobodyHearsIsALetter(String command, String message) {
        try (Driver driver = App.offline(Script.class).drive()) {
            driver.send(SCRIPT, "outsider", "reject").send(SCRIPT, "a", command).run(Duration.ofSeconds(1));

            assertThat(driver.deadLetters())
                    .extracting(Message::reason, letter -> letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                    .containsExactly(tuple("rejected", "no: " + message));
            assertThat(driver.app().stats("scripted").timers().sum()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"script", "audits"})
    void theSenderOfARejectedCommandGetsWhatItAskedFor(String topic) {
        try (Driver driver = App.offline(Script.class).drive()) {
            driver.send(SCRIPT, "a", "try " + topic + " b reject").send(SCRIPT, "c", "try " + topic + " b fine");

            assertThat(driver.pairs(DONE))
                    .filteredOn(pair -> pair.endsWith("undone"))
                    .containsExactly("a=undone");
            assertThat(driver.deadLetters()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "number|java.lang.Integer is no command for 'app-script'. Use one of: String",
                "send other b x|app-audits, app-foreign, app-script",
                "try foreign b x|No handler of this application reads"
            })
    void aMistakeFailsItsCallAndNothingOfItHappens(String mistake, String message) {
        try (Driver driver = App.offline(Script.class).drive()) {
            driver.send(SCRIPT, "a", "send foreign b first; in 1 x never; " + mistake)
                    .run(Duration.ofSeconds(1));

            assertThat(driver.deadLetters())
                    .singleElement()
                    .satisfies(letter -> assertThat(letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                            .contains(message));
            assertThat(Stream.of(DONE, "app-foreign").flatMap(topic -> driver.read(topic).stream()))
                    .isEmpty();
        }
    }

    @Test
    void sentCommandsKeepTheirOrderAndAChainThatNeverEndsIsCut() {
        try (Driver driver = App.offline(Script.class).drive()) {
            assertThat(driver.send(SCRIPT, "a", "send foreign b 1; send foreign b 2", "traceparent", "t1")
                            .read("app-foreign"))
                    .extracting(Message::pair, sent -> sent.header("traceparent"))
                    .containsExactly(tuple("b=1", "t1"), tuple("b=2", "t1"));
            driver.read(DONE);

            assertThat(driver.send(SCRIPT, "a", "loop").read(DONE)).hasSize(101);
            assertThat(driver.deadLetters())
                    .singleElement()
                    .satisfies(letter -> assertThat(letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                            .contains("chain of 100"));
        }
    }

    @Test
    void stepsFeedAHandlerFromATopicAndFromItsOwnEventsWithNoWarning() {
        try (Logs logs = new Logs("io.tributary.plan");
                Driver driver = App.offline("feeds", Bank.class, Feeds.class).drive()) {
            driver.send("feeds-payments", null, json("{'account':'a','amount':200}"))
                    .send("feeds-payments", null, json("{'account':'a','amount':-900}"));

            assertThat(Message.latest(driver.read("feeds-accounts"))).isEqualTo(Map.of("a", json("{'balance':199}")));
            assertThat(driver.deadLetters())
                    .extracting(Message::reason, Message::key)
                    .containsExactly(tuple("rejected", "a"));
            assertThat(logs.containing("asCommand")).isEmpty();
            assertThat(logs.containing("fee")).noneMatch(line -> line.contains("loop"));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void moneyIsConservedAndEachHoldEndsOnce(int seed) {
        Random random = new Random(seed);
        try (Driver driver = App.offline(Wallets.class).drive()) {
            for (int round = 0; round < 200; round++) {
                Wallets.order(round, 4, random, (key, order) -> driver.send("app-wallets", key, order));
                driver.advance(Duration.ofMillis(500));
            }
            driver.run(Wallets.HOLD);
            List<Message> movements = driver.read("app-movements");
            List<Message> balances = driver.read("app-balances");

            assertThat(movements.stream().map(order -> order.json().get("@type").asString()))
                    .contains("Pay", "Expire", "Credit", "Refund");
            assertThat(Wallets.breaches(movements, balances)).isEmpty();
            assertThat(Wallets.breaches(
                            Stream.concat(movements.stream(), movements.stream())
                                    .toList(),
                            balances))
                    .extracting(finding -> finding.split(" ", -1)[0])
                    .contains("money", "hold");
        }
    }

    record Payment(String account, long amount) {}

    /** The recipes in the manual. */
    static class Feeds {
        @Bean
        @StreamFunction(from = "${app}-payments", newKey = "account")
        Function<Payment, Payment> byAccount() {
            return payment -> payment;
        }

        @Bean
        @StreamFunction(after = "byAccount", to = "${app}-bank")
        Function<Payment, Bank.Request> asCommand() {
            return payment ->
                    payment.amount() > 0 ? new Bank.Deposit(payment.amount()) : new Bank.Withdraw(-payment.amount());
        }

        @Bean
        @StreamFunction(after = "accounts", to = "${app}-bank")
        Function<Bank.Booking, Bank.Request> fee() {
            return booking -> booking.amount() >= 100 ? new Bank.Withdraw(1) : null;
        }
    }
}
