package io.tributary.serde;

import static io.tributary.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.tributary.aggregate.FinishingAggregator;
import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.Trades;
import io.tributary.function.StreamFunction;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;

class StoredValueTests {

    @Test
    void aParkedValueComesBackAsItWasOrIsADeadLetter() {
        Map<String, Object> values = new LinkedHashMap<>();
        values.put("subclass", new Dog("Rex", 3));
        values.put(
                "decimal",
                Map.of(
                        "price",
                        new BigDecimal("1.50"),
                        "count",
                        5L,
                        "at",
                        Instant.EPOCH,
                        "list",
                        List.of(1.5f, DayOfWeek.MONDAY)));
        values.put("zone", ZonedDateTime.parse("2026-01-02T03:04:05+01:00[Europe/Amsterdam]"));
        values.put("sorted", new TreeSet<>(Set.of("b", "a")));
        values.put("plain", "text");
        try (Driver driver = App.offline(Parking.class).drive()) {
            Parking parking = driver.app().bean(Parking.class);
            values.forEach((name, value) -> parking.toPark.put(
                    name,
                    value instanceof Animal animal ? new Held(animal, Map.of()) : new Held(null, Map.of("v", value))));
            parking.toPark.put("opaque", new Held(null, Map.of("v", new Animal("not plain data"))));
            parking.toPark.keySet().forEach(name -> driver.send("in", "k", name));

            driver.send("table", "k", "row").advance(Duration.ofMillis(100));

            assertThat(driver.deadLetters()).singleElement().satisfies(letter -> {
                assertThat(letter.value()).isEqualTo("opaque");
                assertThat(letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                        .contains("would not come back", "in 'extra'", "Animal comes back as", "Serde bean");
            });
            parking.toPark.remove("opaque");
            assertThat(parking.joined.get(0).animal())
                    .usingRecursiveComparison()
                    .withStrictTypeChecking()
                    .isEqualTo(values.get("subclass"));
            assertThat(parking.joined.subList(1, 5))
                    .isEqualTo(List.copyOf(parking.toPark.values()).subList(1, 5));
            assertThat(parking.joined.get(3).extra().get("v")).isInstanceOf(TreeSet.class);
        }
    }

    @Test
    void aTotalKeepsWhatItsJsonHides() {
        try (Driver driver = App.offline(Hidden.class).drive()) {
            Stream.of(10, 20, 30).forEach(amount -> driver.send("trades", "t" + amount, Trades.trade("a", amount)));

            assertThat(driver.read("sums")).extracting(Message::value).containsExactly("10", "30", "60");
            assertThat(driver.read("means"))
                    .extracting(Message::value)
                    .containsExactly(json("{'mean':10}"), json("{'mean':15}"), json("{'mean':20}"));
        }
    }

    @Test
    void anAggregateThatWouldBePublishedEmptyFailsStartup() {
        assertThat(App.offline(Empty.class).failure())
                .contains("Aggregate 'sums'", "no getters", "FinishingAggregator");
    }

    @Test
    void aRowIsSubtractedAsItWasReadWhenItWasAdded() {
        String misread = json("{'accountId':'a','AMOUNT':5,'amount_':7}");
        try (Driver driver = App.offline(Trades.class)
                .with("tributary.topics.app-trades.strict=true")
                .drive()) {
            driver.send("app-trades", "t0", Trades.trade("a", 100));
            // The first release knew no "amount_", and so counted 5. Today the two names compete.
            byte[] change = new StoredFormat("", 1)
                    .writer()
                    .bytes(null)
                    .bytes(Message.bytes(misread))
                    .toBytes();
            driver.send("app-account-totals.changes-repartition", new TestRecord<>(Message.bytes("a"), change));
            driver.kafkas()
                    .getKeyValueStore("account-totals.rows")
                    .put(
                            Message.bytes("t1"),
                            new StoredFormat("", 1)
                                    .writer()
                                    .text("a")
                                    .text(misread)
                                    .toBytes());

            driver.send("app-trades", "t1", json("{'account_id':'a','AMOUNT':1}"))
                    .send("app-trades", "t1", "");

            assertThat(driver.read("app-totals"))
                    .extracting(Message::value)
                    .containsExactly(
                            Trades.totals(1, 100), Trades.totals(2, 105), Trades.totals(2, 101), Trades.totals(1, 100));
            assertThat(driver.deadLetters()).isEmpty();
        }
    }

    static class Animal {
        public String name;

        Animal() {}

        Animal(String name) {
            this.name = name;
        }
    }

    static class Dog extends Animal {
        public int tricks;

        Dog() {}

        Dog(String name, int tricks) {
            super(name);
            this.tricks = tricks;
        }
    }

    record Held(Animal animal, Map<String, Object> extra) {}

    static class Parking {

        final Map<String, Held> toPark = new LinkedHashMap<>();
        final List<Held> joined = new ArrayList<>();

        @Bean
        @StreamFunction(from = "in")
        Function<String, Held> first() {
            return toPark::get;
        }

        @Bean
        @GlobalJoin(after = "first", table = "table", waitFor = "1m", to = "out")
        ValueJoiner<Held, String, Boolean> join() {
            return (held, row) -> joined.add(held);
        }
    }

    static class Sum {
        private long sum;

        Sum plus(long amount) {
            sum += amount;
            return this;
        }
    }

    static class Mean {
        @JsonIgnore
        private long sum;

        @JsonIgnore
        private long count;

        public long getMean() {
            return count == 0 ? 0 : sum / count;
        }

        Mean plus(long amount, int rows) {
            sum += amount;
            count += rows;
            return this;
        }
    }

    static class Empty {

        @Bean
        @TableAggregate(from = "trades", groupBy = "accountId", to = "sums")
        TableAggregator<String, Trades.Trade, Sum> sums() {
            return TableAggregator.of(
                    Sum::new, (sum, trade) -> sum.plus(trade.amount()), (sum, trade) -> sum.plus(-trade.amount()));
        }
    }

    static class Hidden {

        @Bean
        @TableAggregate(from = "trades", groupBy = "accountId", to = "sums")
        FinishingAggregator<String, Trades.Trade, Sum, String> sums() {
            return new Empty().sums().finishing(total -> String.valueOf(total.sum));
        }

        @Bean
        @TableAggregate(from = "trades", groupBy = "accountId", to = "means")
        TableAggregator<String, Trades.Trade, Mean> means() {
            return TableAggregator.of(
                    Mean::new,
                    (mean, trade) -> mean.plus(trade.amount(), 1),
                    (mean, trade) -> mean.plus(-trade.amount(), -1));
        }
    }
}
