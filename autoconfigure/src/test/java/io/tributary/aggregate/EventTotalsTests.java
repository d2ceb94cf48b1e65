package io.tributary.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;
import tools.jackson.databind.json.JsonMapper;

class EventTotalsTests {

    private static final Instant NOON = Payments.NOON;

    @Test
    void withoutATimeAllEventsCountWhateverTheirKeys() {
        try (Driver driver = drive()) {
            pay(driver, "a", 1, 0);
            pay(driver, "a", 2, 0);
            pay(driver, null, 4, 0);
            driver.send("app-payments", "k", null);

            assertThat(driver.pairs("app-spend")).containsExactly("a=1", "a=3");
            assertThat(driver.app().stats("spend").drops().byName())
                    .containsEntry("null-group-key", 1L)
                    .containsEntry("null-value", 1L);
        }
    }

    @Test
    void noEventMakesAnotherLateAndOneWithoutATimeIsALetter() {
        try (Driver driver = drive("window=1h", "at=paidAt")) {
            pay(driver, "a", 1, 10);
            pay(driver, "a", 2, 60L * 24 * 365 * 500);
            pay(driver, "a", 4, 70);
            pay(driver, "a", 8, 59);
            driver.send("app-payments", "k", Payments.payment("x", "a", 16, null));

            assertThat(windows(driver)).containsExactly("12:00=1", "12:00=2", "13:00=4", "12:00=9");
            assertThat(driver.deadLetters())
                    .singleElement()
                    .satisfies(letter -> assertThat(letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                            .contains("no time in 'paidAt'"));
        }
    }

    @Test
    void aForgottenWindowNeverStartsAgain() {
        try (Driver driver = drive("window=1h", "at=paidAt", "keep=2h")) {
            pay(driver, "a", 1, 0);
            pay(driver, "a", 2, 60L * 24 * 365 * 500);
            pass(driver, 119);
            pay(driver, "a", 4, 1);
            pass(driver, 119);
            pay(driver, "a", 8, 2);
            pass(driver, 121);
            driver.read("app-spend");
            pay(driver, "a", 16, 3);
            pay(driver, "a", 32, 60);
            pay(driver, "a", 64, -60);
            pay(driver, "b", 128, 3);

            assertThat(windows(driver)).containsExactly("13:00=32", "11:00=64", "12:00=128");
            assertThat(driver.deadLetters())
                    .extracting(
                            Message::reason,
                            letter -> letter.json().get("amount").asInt())
                    .containsExactly(tuple("late", 16));
        }
    }

    @Test
    void aFinalTotalComesOnAnIdleTopicAndALaterEventCorrectsIt() {
        try (Driver driver = drive("window=1h", "emit=final", "grace=5m")) {
            pay(driver, "a", 1, 0);
            pay(driver, "a", 2, 0);
            pass(driver, 64);
            assertThat(windows(driver)).isEmpty();

            pass(driver, 1);
            assertThat(windows(driver)).containsExactly("00:00=3");

            pay(driver, "a", 4, 0);
            pass(driver, 60 * 30);
            assertThat(windows(driver)).containsExactly("00:00=7");
            try (KeyValueIterator<Object, Object> left =
                    driver.kafkas().getKeyValueStore("spend.timeline").all()) {
                assertThat(left.hasNext()).isFalse();
            }
        }
    }

    @Test
    void recentEventsAreSubtractedByTheirGroupsTimeAndThenByTheClock() {
        try (Driver driver = drive("last=10m", "at=paidAt")) {
            pay(driver, "a", 1, 0);
            pay(driver, "b", 100, 30);
            pay(driver, "a", 2, 8);
            pay(driver, "a", 4, 3);
            pay(driver, "a", 8, 11);
            pay(driver, "a", 16, 1);
            assertThat(driver.pairs("app-spend")).containsExactly("a=1", "b=100", "a=3", "a=7", "a=14");
            assertThat(driver.app().stats("spend").drops().byName()).containsEntry("expired", 1L);

            pass(driver, 9);
            assertThat(driver.pairs("app-spend")).containsExactly("a=10", "a=8");
            pass(driver, 1);
            assertThat(driver.pairs("app-spend")).containsExactlyInAnyOrder("a=null", "b=null");
        }
    }

    @Test
    void anEventFromTheFutureHidesNoRecentOneInSilence() {
        try (Driver driver = drive("last=10m", "at=paidAt")) {
            driver.send("app-payments", "k", Payments.payment("x", "a", 1, Driver.START.plus(Duration.ofDays(999))));
            driver.send("app-payments", "k", Payments.payment("x", "a", 2, Driver.START));
            assertThat(driver.deadLetters()).extracting(Message::reason).containsExactly("late");

            pass(driver, 10);
            driver.send(
                    "app-payments",
                    new TestRecord<>(
                            null,
                            Message.bytes(Payments.payment("x", "a", 4, Driver.START.plusSeconds(600))),
                            Driver.START.plusSeconds(600)));
            pass(driver, 9);
            assertThat(driver.pairs("app-spend")).containsExactly("a=1", "a=null", "a=4");
        }
    }

    /** The maximum is not undone by arithmetic, so it shows any event that is subtracted too early, too late or twice. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void recentTotalsAreThoseOfARecomputationThroughOutages(int seed) {
        Random random = new Random(seed);
        Flaky flaky = new Flaky();
        Map<String, List<long[]>> events = new HashMap<>();
        try (Driver driver = App.offline(Largest.class).withBean(flaky).drive()) {
            Map<String, List<String>> expected = new HashMap<>();
            for (int step = 0; step < 400; step++) {
                String card = "c" + random.nextInt(3);
                long[] event = {step / 10 + random.nextInt(14), random.nextInt(50)};
                List<long[]> all = events.computeIfAbsent(card, unused -> new ArrayList<>());
                all.add(event);
                long horizon = all.stream().mapToLong(one -> one[0]).max().orElseThrow() - 10;
                if (event[0] > horizon) {
                    expected.computeIfAbsent(card, unused -> new ArrayList<>())
                            .add(""
                                    + all.stream()
                                            .filter(one -> one[0] > horizon)
                                            .mapToLong(one -> one[1])
                                            .max()
                                            .orElseThrow());
                }
                flaky.downFor = random.nextInt(20) == 0 ? 1 + random.nextInt(3) : flaky.downFor;
                pay(driver, card, event[1], event[0]);
                driver.advance(Duration.ofMillis(random.nextInt(200)));
            }
            flaky.downFor = 0;
            driver.run(Duration.ofSeconds(6));

            assertThat(driver.read("largest").stream()
                            .collect(Collectors.groupingBy(
                                    Message::key, Collectors.mapping(Message::value, Collectors.toList()))))
                    .isEqualTo(expected);
            assertThat(flaky.failures).isPositive();
            assertThat(driver.app().stats("largest").heldGroups().count()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "America/New_York, 1d, 2013-03-10T12:00:00Z, 2013-03-10T05:00:00Z, 2013-03-11T04:00:00Z",
        "America/New_York, 1d, 2013-11-03T12:00:00Z, 2013-11-03T04:00:00Z, 2013-11-04T05:00:00Z",
        "America/New_York, 1h, 2013-11-03T05:30:00Z, 2013-11-03T05:00:00Z, 2013-11-03T06:00:00Z",
        "America/New_York, 1h, 2013-11-03T06:30:00Z, 2013-11-03T06:00:00Z, 2013-11-03T07:00:00Z",
        "America/New_York, 6h, 2013-11-03T05:30:00Z, 2013-11-03T04:00:00Z, 2013-11-03T11:00:00Z",
        "America/New_York, 6h, 2013-11-03T06:30:00Z, 2013-11-03T04:00:00Z, 2013-11-03T11:00:00Z",
        "America/New_York, 2h, 2013-03-10T07:30:00Z, 2013-03-10T07:00:00Z, 2013-03-10T08:00:00Z",
        "America/New_York, 2h, 2013-03-10T06:30:00Z, 2013-03-10T05:00:00Z, 2013-03-10T07:00:00Z",
        "asia/kolkata, 1h, 1969-01-01T00:00:00Z, 1968-12-31T23:30:00Z, 1969-01-01T00:30:00Z",
        "UTC, 7d, 2013-01-06T23:00:00Z, 2012-12-31T00:00:00Z, 2013-01-07T00:00:00Z"
    })
    void windowsFollowTheZonesClock(String zone, String window, Instant time, String start, String end) {
        try (Driver driver = drive("window=" + window, "zone=" + zone, "at=paidAt")) {
            driver.send("app-payments", "k", Payments.payment("x", "a", 1, time));

            assertThat(driver.read("app-spend").get(0).json())
                    .isEqualTo(JsonMapper.shared()
                            .createObjectNode()
                            .put("start", start)
                            .put("end", end)
                            .put("value", 1));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "window=7h|neither divides a day",
                "emit=final|only a window ends",
                "window=1h grace=1m|only emit = FINAL",
                "at=paidAt|Set window or last",
                "last=1m at=card|which is no time",
                "last=1m zone=Mars|America/New_York",
                "last=1m window=1h|both window and last",
                "window=0s|at least 1ms"
            })
    void mistakesFailAtStartup(String settings, String message) {
        assertThat(Payments.spending(App.offline(Payments.class), settings.split(" ", -1))
                        .failure())
                .contains(message);
    }

    private static Driver drive(String... settings) {
        return Payments.spending(App.offline(Payments.class), settings).drive();
    }

    private static void pay(Driver driver, String card, long amount, long minute) {
        driver.send("app-payments", "k", Payments.payment("x", card, amount, NOON.plus(Duration.ofMinutes(minute))));
    }

    private static void pass(Driver driver, int minutes) {
        IntStream.range(0, minutes).forEach(minute -> driver.advance(Duration.ofMinutes(1)));
    }

    private static List<String> windows(Driver driver) {
        return driver.read("app-spend").stream()
                .map(Message::json)
                .map(total -> total.get("start").asString().substring(11, 16) + "=" + total.get("value"))
                .toList();
    }

    static class Flaky {
        int downFor;
        int failures;

        /** The check of an event comes before its group is known, and is let through. */
        BigDecimal amount(Payments.Payment payment) {
            boolean isCheck = StackWalker.getInstance()
                    .walk(frames ->
                            frames.anyMatch(frame -> frame.getMethodName().equals("check")));
            if (!isCheck && downFor > 0) {
                downFor--;
                failures++;
                throw new UncheckedIOException(new ConnectException("down"));
            }
            return BigDecimal.valueOf(payment.amount());
        }
    }

    static class Largest {
        @Bean
        @EventAggregate(from = "app-payments", groupBy = "card", last = "10m", at = "paidAt", to = "largest")
        FinishingAggregator<String, Payments.Payment, ValueCounts<BigDecimal>, BigDecimal> largest(Flaky flaky) {
            return TableAggregators.max(flaky::amount);
        }
    }
}
