package io.tributary.aggregate;

import static io.tributary.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.StreamFunction;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.topology.Steps;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** Several sources, duplicates, and hand-written DSL in the middle of a chain. */
class EventChainTests {

    @Test
    void aPaymentCountsOnceFromEitherTopicUntilItsIdIsForgotten() {
        try (Driver driver = App.offline(Payments.Fraud.class)
                .with("tributary.topics.shop-payments.epoch-unit=millis")
                .drive()) {
            String payment = Payments.payment("p1", "a", 1, Payments.NOON);
            driver.send("web-payments", "k", payment)
                    .send("shop-payments", "k", payment)
                    .send("web-payments", "other", payment);
            driver.send(
                            "shop-payments",
                            null,
                            json("{'id':'p2','card':'a','amount':10,'paidAt':" + Payments.NOON.toEpochMilli() + "}"))
                    .send("web-payments", null, Payments.payment("p2", "a", 10, Payments.NOON));
            assertThat(driver.pairs("recent-spend")).containsExactly("a=1", "a=2", "a=12");
            assertThat(driver.app().stats("once").drops().byName()).containsEntry("duplicate", 2L);

            driver.advance(Duration.ofHours(24));
            try (KeyValueIterator<Object, Object> seen =
                    driver.kafkas().getKeyValueStore("once.seen").all()) {
                assertThat(seen.hasNext()).isFalse();
            }
            driver.send("web-payments", "k", Payments.payment("p1", "a", 5, Payments.NOON.plus(Duration.ofDays(1))));
            assertThat(driver.pairs("recent-spend")).containsExactly("a=null", "a=5");
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 3", "true, 2"})
    void idsAreComparedWithinAKeyOrAcrossKeys(boolean acrossKeys, int passed) {
        try (Driver driver = App.offline(Payments.Fraud.class)
                .with(
                        "tributary.deduplicates.once.from=in",
                        "tributary.deduplicates.once.to=out",
                        "tributary.deduplicates.once.across-keys=" + acrossKeys)
                .drive()) {
            Stream.of("a", "a", "b")
                    .forEach(key -> driver.send("in", key, Payments.payment("p1", "a", 1, Payments.NOON)));
            Stream.of(1, 2).forEach(twice -> driver.send("in", null, Payments.payment("p2", "a", 1, Payments.NOON)));
            driver.send("in", null, "{broken");

            assertThat(driver.read("out")).hasSize(passed);
            assertThat(driver.deadLetters()).extracting(Message::reason).containsExactly("unreadable-record");
        }
    }

    @Test
    void aStepFollowsAJoinOfTwoStreamsAndItsFailureIsALetter() {
        try (Driver driver = App.offline(Matching.class).drive()) {
            driver.send("orders", "o1", "tea")
                    .send("orders", "o2", "fail")
                    .send("payments", "o2", "9")
                    .send("payments", "o1", "3");

            assertThat(driver.pairs("receipts")).containsExactly("o1=TEA FOR 3");
            assertThat(driver.deadLetters()).extracting(Message::pair).containsExactly("o2=fail for 9");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "tributary.deduplicates.once.within=|has no 'within'",
                "tributary.topics.web-payments.format=json|whose keys are written in different ways",
                "tributary.aggregates.recent-spend.to=shop-payments|would circle for ever",
                "tributary.aggregates.recent-spend.after=nothing|no step of that name"
            })
    void mistakesFailAtStartup(String setting, String message) {
        assertThat(App.offline(Payments.Fraud.class).with(setting).failure()).contains(message);
    }

    @Test
    void rowsCannotComeFromSeveralTopics() {
        assertThat(App.offline(Trades.class)
                        .with("tributary.aggregates.account-totals.from=a, b")
                        .failure())
                .contains("keeps rows, but its chain reads [a, b]");
    }

    /** The recipe in the manual. */
    static class Matching {
        @Bean
        KStream<String, String> paidOrders(Steps steps) {
            return steps.source("orders", String.class, String.class)
                    .join(
                            steps.source("payments", String.class, String.class),
                            (order, payment) -> order + " for " + payment,
                            JoinWindows.ofTimeDifferenceAndGrace(Duration.ofHours(1), Duration.ofDays(1)),
                            StreamJoined.with(Serdes.String(), Serdes.String(), Serdes.String())
                                    .withName("paid")
                                    .withStoreName("paid"));
        }

        @Bean
        @StreamFunction(after = "paidOrders", to = "receipts", maxOutage = "1m")
        Function<String, String> receipt() {
            return paid -> {
                Assert.state(!paid.startsWith("fail"), "refused");
                return paid.toUpperCase(Locale.ROOT);
            };
        }
    }
}
