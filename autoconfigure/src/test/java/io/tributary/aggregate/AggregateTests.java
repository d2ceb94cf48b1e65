package io.tributary.aggregate;

import static io.tributary.aggregate.Trades.totals;
import static io.tributary.aggregate.Trades.trade;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tributary.runtime.internal.StepStats;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;

class AggregateTests {

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"app-totals|%s", "by-bytes|%s", "by-class|{\"id\":\"%s\"}"})
    void noHalfDoneTotalIsPublishedWhateverTheKey(String topic, String keyFormat) {
        String acc1 = keyFormat.formatted("acc1") + "=";
        try (Driver driver = App.offline(Trades.class, OtherKeys.class).drive()) {
            assertThat(driver.send("app-trades", "t1", trade("acc1", 106)).pairs(topic))
                    .containsExactly(acc1 + totals(1, 106));
            assertThat(driver.send("app-trades", "t1", trade("acc1", 107)).pairs(topic))
                    .containsExactly(acc1 + totals(1, 107));
            assertThat(driver.send("app-trades", "t2", trade("acc1", 10)).pairs(topic))
                    .containsExactly(acc1 + totals(2, 117));
            assertThat(driver.send("app-trades", "t2", trade("acc3", 10)).pairs(topic))
                    .containsExactly(acc1 + totals(1, 107), keyFormat.formatted("acc3") + "=" + totals(1, 10));
            assertThat(driver.send("app-trades", "t1", null).pairs(topic)).containsExactly(acc1 + null);
            assertThat(driver.send("app-trades", "t1", null).pairs(topic)).isEmpty();
        }
    }

    @Test
    void aBadRowLeavesItsPreviousVersionAndANullGroupRemovesIt() {
        try (Driver driver = App.offline(Trades.class).drive()) {
            driver.send("app-trades", "t1", trade("a", 1))
                    .send("app-trades", "t1", "{broken")
                    .send("app-trades", "t1", trade("a", 5) + " ".repeat(600_000));
            driver.send("app-trades", null, trade("a", 7))
                    .send("app-trades", "t2", trade("a", 2))
                    .send("app-trades", "t1", trade(null, 1));

            assertThat(driver.pairs("app-totals"))
                    .containsExactly("a=" + totals(1, 1), "a=" + totals(2, 3), "a=" + totals(1, 2));
            assertThat(driver.deadLetters())
                    .extracting(Message::reason)
                    .containsExactly("unreadable-record", "unwritable-output");
            assertThat(driver.app().stats("accountTotals").drops().byName())
                    .containsEntry("null-group-key", 1L)
                    .containsEntry("null-key", 1L);
        }
    }

    @Test
    void aTotalHasNoTypeHeaderOfItsRow() {
        try (Driver driver = App.offline(Trades.class).drive()) {
            driver.send(
                    "app-trades",
                    "t1",
                    trade("a", 1),
                    "__TypeId__",
                    "a.Trade",
                    "__Key_TypeId__",
                    "a.TradeId",
                    "trace",
                    "t");
            assertThat(driver.read("app-totals").get(0).headers())
                    .extracting(Header::key)
                    .containsExactly("trace");
        }
    }

    @Test
    void anAdderThatThrowsHoldsItsGroupAlone() {
        try (Driver driver = App.offline(Trades.class).drive()) {
            driver.send("app-trades", "t0", trade("a", 1))
                    .send("app-trades", "t1", trade("a", 13))
                    .send("app-trades", "t2", trade("a", 2))
                    .send("app-trades", "t3", trade("b", 3));
            driver.run(Duration.ofSeconds(2));

            assertThat(driver.pairs("app-totals")).containsExactly("a=" + totals(1, 1), "b=" + totals(1, 3));
            assertThat(driver.app().stats("accountTotals").heldGroups())
                    .isEqualTo(new StepStats.HeldUp(1, Map.of("a", "unlucky")));
            assertThat(driver.deadLetters()).isEmpty();
        }
    }

    @Test
    void aNumberThatNoSumCouldHoldIsABadRow() {
        try (Driver driver = App.offline(Exact.class).drive()) {
            driver.send("in", "a", "{\"g\":\"x\",\"n\":0.1}")
                    .send("in", "b", "{\"g\":\"x\",\"n\":1e999999999}")
                    .send("in", "c", "{\"g\":\"x\",\"n\":0.20}");

            assertThat(driver.pairs("out")).containsExactly("x=0.1", "x=0.3");
            assertThat(driver.deadLetters()).extracting(Message::key).containsExactly("b");
        }
    }

    @Test
    void aMaximumRefusesWhatIsNotANumber() {
        TableAggregator<String, Double, ValueCounts<Double>> max =
                TableAggregators.<String, Double, Double>max(row -> row);

        assertThatThrownBy(() -> max.check(Double.NaN)).isInstanceOf(NumberFormatException.class);
        assertThat(max.add(max.initial(), 1.5).max()).isEqualTo(1.5);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "group-by=account|has groupBy \"account\", but|Use one of: accountId, amount.",
                "group-by=amount|call for a key of type java.lang.String|KeyValueMapper",
                "group-by=|has neither groupBy nor groupMapper|Set groupBy",
                "to=|has no 'to'|goes nowhere",
                "interval=5s|has an interval|Set emit to LATEST"
            })
    void mistakesFailAtStartup(String setting, String cause, String remedy) {
        assertThat(App.offline(Trades.class)
                        .with("tributary.aggregates.account-totals." + setting)
                        .failure())
                .containsSubsequence("Aggregate 'accountTotals'", cause, remedy);
    }

    @Test
    void anAggregateMustBeReadable() {
        assertThat(App.offline(Unreadable.class).failure())
                .contains(
                        "Aggregate 'tasks' stores values of type",
                        "could not read them back",
                        "java.lang.Runnable",
                        "declare a Serde bean");
    }

    @Test
    void exactlyOnceIsTheDefaultAndAnExplicitChoiceWinsWithAWarning() {
        try (Logs logs = new Logs("io.tributary");
                App byDefault = App.offline(Exact.class).start();
                App explicit =
                        App.offline(Exact.class).guarantee("at_least_once").start();
                App stateless = App.offline(Shop.class).start()) {
            assertThat(byDefault.factory().getStreamsConfiguration())
                    .containsEntry("processing.guarantee", "exactly_once_v2")
                    .containsEntry("producer.delivery.timeout.ms", "120000");
            assertThat(explicit.factory().getStreamsConfiguration())
                    .containsEntry("processing.guarantee", "at_least_once");
            assertThat(stateless.factory().getStreamsConfiguration()).doesNotContainKey("processing.guarantee");
            assertThat(logs.containing("Aggregate 'exactSum' can count a row twice"))
                    .hasSize(1);
        }
    }

    static class OtherKeys {

        @Bean
        KeyValueMapper<String, Trades.Trade, byte[]> asBytes() {
            return (key, trade) -> Message.bytes(trade.accountId());
        }

        @Bean
        KeyValueMapper<String, Trades.Trade, WithoutEquals> asClass() {
            return (key, trade) -> new WithoutEquals(trade.accountId());
        }

        @Bean
        @TableAggregate(from = "app-trades", groupMapper = "asBytes", to = "by-bytes")
        TableAggregator<byte[], Trades.Trade, Trades.Totals> byBytes() {
            return Trades.aggregator();
        }

        @Bean
        @TableAggregate(from = "app-trades", groupMapper = "asClass", to = "by-class")
        TableAggregator<WithoutEquals, Trades.Trade, Trades.Totals> byClass() {
            return Trades.aggregator();
        }
    }

    public static class WithoutEquals {

        public final String id;

        WithoutEquals(String id) {
            this.id = id;
        }
    }

    record Amount(String g, BigDecimal n) {}

    static class Exact {
        @Bean
        @TableAggregate(from = "in", groupBy = "g", to = "out")
        TableAggregator<String, Amount, BigDecimal> exactSum() {
            return TableAggregators.sum(Amount::n);
        }
    }

    record Tasks(List<Runnable> all) {}

    static class Unreadable {
        @Bean
        @TableAggregate(from = "in", groupBy = "g", to = "out")
        TableAggregator<String, Amount, Tasks> tasks() {
            return TableAggregator.of(() -> new Tasks(List.of()), (task, row) -> task, (task, row) -> task);
        }
    }
}
