package io.tributary.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.runtime.internal.StepStats;
import io.tributary.table.internal.Rows;
import io.tributary.table.internal.Table;
import io.tributary.table.internal.Tables;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;

class WaitingTests {

    private static final Duration TICK = Duration.ofMillis(50);

    @Test
    void aRecordWaitsAnywhereInAChainAndKeepsItsTimestampHeadersAndOrigin() {
        App app = App.offline(Shop.class)
                .with("tributary.joins.with-customer.wait-for=5s", "tributary.joins.with-product.wait-for=PT5S");
        try (Driver driver = app.drive()) {
            driver.send("app-orders", "o1", Shop.order("c1"), "trace", "t")
                    .send("app-orders", "o2", Shop.order("nobody"))
                    .advance(Duration.ofSeconds(4));
            driver.send("app-customers", "c1", Shop.ADA).advance(TICK);
            driver.send("app-customers", "c1", null).advance(Duration.ofSeconds(4));
            assertThat(driver.read("app-enriched")).isEmpty();
            assertThat(driver.deadLetters())
                    .extracting(Message::pair, Message::reason)
                    .containsExactly(tuple("o2=" + Shop.order("nobody"), "miss"));

            driver.send("app-products", "p1", "{\"title\":\"Tea\"}").advance(TICK);
            assertThat(driver.read("app-enriched"))
                    .extracting(Message::pair, Message::timestamp, result -> result.header("trace"))
                    .containsExactly(tuple("o1=Ada/Tea", Driver.START.toEpochMilli(), "t"));
        }
    }

    @Test
    void anUnreadableRowIsWaitedOutAndARecordTooLargeToParkIsADeadLetter() {
        try (Driver driver = App.offline(Shop.class)
                .with("tributary.joins.with-customer.wait-for=1s")
                .drive()) {
            driver.send("app-customers", "c1", "{")
                    .send("app-customers", "c2", "{")
                    .send("app-orders", "o1", Shop.order("c1"))
                    .send("app-orders", "o2", Shop.order("c2"));
            driver.send("app-orders", "o3", Shop.order("c1") + " ".repeat(1_048_400))
                    .send("app-customers", "c1", Shop.ADA)
                    .advance(Duration.ofSeconds(1));

            assertThat(driver.pairs("app-enriched")).containsExactly("o1=Ada/p1?");
            assertThat(driver.deadLetters())
                    .extracting(Message::key, Message::reason)
                    .containsExactly(tuple("o3", "unwritable-output"), tuple("o2", "unreadable-row"));
        }
    }

    @Test
    void parkedRecordsTakeNoRoomInTheRowCache() {
        try (Driver driver = App.offline(Shop.class)
                .guarantee("at_least_once")
                .with("tributary.joins.with-customer.wait-for=1h", "tributary.topics.app-customers.table.cache-size=50")
                .drive()) {
            IntStream.range(0, 200)
                    .forEach(index -> driver.send("app-orders", "p" + index, Shop.order("late" + index)));
            driver.advance(TICK);
            Table customers = driver.app().bean(Tables.class).all().iterator().next();
            long before = customers.sum(Rows::loads);

            IntStream.range(0, 20).forEach(index -> driver.send("app-customers", "c" + index, Shop.ADA));
            IntStream.range(0, 100)
                    .forEach(index -> driver.send("app-orders", "o" + index, Shop.order("c" + index % 20)));

            assertThat(driver.read("app-enriched")).hasSize(100);
            assertThat(customers.sum(Rows::loads) - before).isEqualTo(20);
        }
    }

    @Test
    void aReleaseLooksUpOnlyTheRecordsThatWaitForThatRow() {
        try (Driver driver = App.offline(Shop.class)
                .guarantee("at_least_once")
                .with("tributary.joins.with-customer.wait-for=1h")
                .drive()) {
            IntStream.range(0, 500).forEach(index -> driver.send("app-orders", "o" + index, Shop.order("c" + index)));
            driver.advance(TICK);
            Table customers = driver.app().bean(Tables.class).all().iterator().next();
            long before = customers.sum(Rows::lookups);

            driver.send("app-customers", "c250", Shop.ADA).advance(TICK);
            assertThat(driver.pairs("app-enriched")).containsExactly("o250=Ada/p1?");
            assertThat(customers.sum(Rows::lookups) - before).isOne();
        }
    }

    @ParameterizedTest
    @CsvSource({"1,INNER,100000", "2,LEFT,100000", "3,INNER,4", "4,LEFT,1"})
    void behavesAsASimpleModel(long seed, JoinType type, int maxWaiting) {
        Model model = new Model(maxWaiting);
        Random random = new Random(seed);
        Map<String, List<String>> ended = new HashMap<>();
        try (Driver driver = App.offline(Echo.class)
                .guarantee("at_least_once")
                .with("tributary.joins.echo.type=" + type, "tributary.joins.echo.max-waiting=" + maxWaiting)
                .drive()) {
            for (int step = 0; step < 600; step++) {
                String row = "" + "abcd".charAt(random.nextInt(4));
                if (random.nextBoolean()) {
                    Waiter record = new Waiter(
                            random.nextInt(5) == 0 ? null : "k" + random.nextInt(4),
                            (random.nextInt(8) == 0 ? "-" : row) + step,
                            model.now + 1_000);
                    driver.send("in", record.key(), record.value());
                    model.arrive(record);
                } else {
                    String value = random.nextInt(3) == 0 ? "row" + step : null;
                    driver.send("table", row, value);
                    model.table.put(row, value);
                }
                int pause = 20 + random.nextInt(step == 599 ? 1 : 100) + (step == 599 ? 1_000 : 0);
                driver.advance(Duration.ofMillis(pause));
                model.advance(pause);

                // A dead letter and a result are on different topics, so order is compared within each.
                driver.read("out").forEach(result -> Model.note(ended, result.key(), result.value(), true));
                driver.deadLetters()
                        .forEach(letter -> Model.note(ended, letter.key(), letter.value() + ":null", false));
                assertThat(ended).isEqualTo(model.ended(type));

                StepStats stats = driver.app().stats("echo");
                assertThat(stats.held().sum()).isEqualTo(model.waiting.size());
                assertThat(stats.events().get(StepStats.Event.IN))
                        .isEqualTo(stats.events().get(StepStats.Event.OUT)
                                + stats.deadLetters().get(DeadLetterReason.MISS)
                                + stats.held().sum());
            }
            assertThat(model.waiting).isEmpty();
            assertThat(driver.app().stats("echo").events().get(StepStats.Event.EVICTED) > 0)
                    .isEqualTo(maxWaiting < 10);
        }
    }

    record Waiter(String key, String value, long deadline) {

        String row() {
            return value.startsWith("-") ? null : value.substring(0, 1);
        }
    }

    /** One list, scanned from the start on every tick. */
    static final class Model {

        final Map<String, String> table = new HashMap<>();
        final List<Waiter> waiting = new ArrayList<>();
        final List<KeyValue<String, String>> results = new ArrayList<>();
        final int max;
        long now;

        Model(int max) {
            this.max = max;
        }

        /** Records without a key have no order, so each is a list of its own. */
        static void note(Map<String, List<String>> ended, String key, String result, boolean written) {
            ended.computeIfAbsent(written + " " + (key == null ? result : key), unused -> new ArrayList<>())
                    .add(result);
        }

        void arrive(Waiter record) {
            waiting.add(record);
            if (!endIfDue(record) && waiting.size() > max) {
                end(waiting.get(0));
            }
        }

        void advance(int millis) {
            now += millis;
            List.copyOf(waiting).forEach(this::endIfDue);
        }

        Map<String, List<String>> ended(JoinType type) {
            Map<String, List<String>> ended = new HashMap<>();
            results.forEach(result ->
                    note(ended, result.key, result.value, type == JoinType.LEFT || !result.value.endsWith(":null")));
            return ended;
        }

        private boolean endIfDue(Waiter record) {
            boolean blocked = record.key() != null
                    && waiting.subList(0, waiting.indexOf(record)).stream()
                            .anyMatch(other -> record.key().equals(other.key()));
            boolean due =
                    !blocked && (record.row() == null || table.get(record.row()) != null || record.deadline() <= now);
            if (due) {
                end(record);
            }
            return due;
        }

        private void end(Waiter record) {
            waiting.remove(record);
            results.add(KeyValue.pair(record.key(), record.value() + ":" + table.get(record.row())));
        }
    }

    static class Echo {

        @Bean
        KeyValueMapper<String, String, String> firstLetter() {
            return (key, value) -> new Waiter(key, value, 0).row();
        }

        @Bean
        @GlobalJoin(from = "in", table = "table", keyMapper = "firstLetter", waitFor = "1s", to = "out")
        ValueJoiner<String, String, String> echo() {
            return (value, row) -> value + ":" + row;
        }
    }
}
