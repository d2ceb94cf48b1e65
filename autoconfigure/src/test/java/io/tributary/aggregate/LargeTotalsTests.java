package io.tributary.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.StepStats;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;

class LargeTotalsTests {

    @ParameterizedTest
    @ValueSource(strings = {"lowest", "highest", "highestId"})
    void anExtremeIsThatOfTheRowsAfterEachChange(String topic) {
        Random random = new Random(topic.length());
        Map<Integer, Integer> rows = new HashMap<>();
        try (Driver driver = App.offline(Ends.class).drive()) {
            for (int step = 0; step < 600; step++) {
                int key = random.nextInt(12);
                Integer value = random.nextInt(step % 200 < 100 ? 4 : 2) == 0 ? null : random.nextInt(20) - 10;
                rows.compute(key, (same, before) -> value);
                driver.send("in", "k" + key, value == null ? null : "{\"g\":\"x\",\"n\":" + value + "}");
                Optional<Integer> best = rows.values().stream()
                        .max(topic.equals("lowest") ? Comparator.reverseOrder() : Comparator.naturalOrder());

                assertThat(driver.read(topic))
                        .allSatisfy(total -> assertThat(total.value())
                                .isEqualTo(best.map(one -> topic.equals("highestId") ? "{\"n\":" + one + "}" : "" + one)
                                        .orElse(null)));
            }
            assertThat(driver.app().stats(topic).events().get(StepStats.Event.PUBLISHED))
                    .isGreaterThan(400);
        }
    }

    @Test
    void aTotalThatTheSecondReleaseStoredIsTakenApart() {
        try (Driver driver = App.offline(Ends.class).drive()) {
            KeyValueStore<byte[], byte[]> rows = driver.kafkas().getKeyValueStore("highest.rows");
            StoredFormat first = new StoredFormat("of the second release", 1);
            Stream.of(3, 9)
                    .forEach(value -> rows.put(
                            Message.bytes("k" + value),
                            first.writer()
                                    .text("x")
                                    .text("{\"g\":\"x\",\"n\":" + value + "}")
                                    .text("")
                                    .toBytes()));
            driver.kafkas()
                    .<byte[], byte[]>getKeyValueStore("highest.totals")
                    .put(
                            Message.bytes("x"),
                            first.writer()
                                    .int64(2)
                                    .int64(0)
                                    .text("{\"values\":[3,9],\"counts\":[1,1]}")
                                    .toBytes());

            driver.send("in", "k5", "{\"g\":\"x\",\"n\":5}")
                    .send("in", "k9", null)
                    .send("in", "k5", null)
                    .send("in", "k3", null);

            assertThat(driver.pairs("highest")).containsExactly("x=9", "x=5", "x=3", "x=null");
        }
    }

    @Test
    void aTotalThatOutgrowsARecordIsALetterAndComesBackWhenItShrinks() {
        try (Driver driver = App.offline(Texts.class).drive()) {
            Stream.of("a", "b", "c", "d")
                    .forEach(key -> driver.send("in", key, "{\"g\":\"x\",\"text\":\"" + key.repeat(400_000) + "\"}"));
            Stream.of("a", "b", "c").forEach(key -> driver.send("in", key, null));

            assertThat(driver.read("out"))
                    .extracting(total -> total.json().size())
                    .containsExactly(1, 2, 2, 1);
            assertThat(driver.deadLetters())
                    .extracting(Message::reason)
                    .containsExactly("unwritable-output", "unwritable-output", "unwritable-output");
        }
    }

    record Row(String g, BigDecimal n, String text) {}

    /** Its bytes do not sort as it does. */
    record Id(int n) implements Comparable<Id> {
        @Override
        public int compareTo(Id other) {
            return Integer.compare(n, other.n);
        }
    }

    static class Ends {
        @Bean
        @TableAggregate(from = "in", groupBy = "g", to = "lowest")
        FinishingAggregator<String, Row, ValueCounts<BigDecimal>, BigDecimal> lowest() {
            return TableAggregators.min(Row::n);
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "g", to = "highest")
        FinishingAggregator<String, Row, ValueCounts<BigDecimal>, BigDecimal> highest() {
            return TableAggregators.max(Row::n);
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "g", to = "highestId")
        FinishingAggregator<String, Row, ValueCounts<Id>, Id> highestId() {
            return TableAggregators.max(row -> new Id(row.n().intValue()));
        }
    }

    static class Texts {
        @Bean
        @TableAggregate(from = "in", groupBy = "g", to = "out")
        FinishingAggregator<String, Row, ValueCounts<String>, List<String>> texts() {
            return TableAggregators.distinct(Row::text);
        }
    }
}
