package io.tributary.aggregate;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.json.JsonMapper;

/** After random inserts, updates, moves and deletes, the published tables equal a recomputation from the rows. */
class RecomputationTests {

    private static final Map<String, Function<List<Long>, Object>> RECOMPUTE = Map.of(
            "count", amounts -> amounts.size(),
            "sum", amounts -> known(amounts).sum(),
            "inPlace", amounts -> Map.of("sum", known(amounts).sum()),
            "min", amounts -> known(amounts).boxed().min(Long::compare).orElse(null),
            "max", amounts -> known(amounts).boxed().max(Long::compare).orElse(null),
            "distinct", amounts -> known(amounts).distinct().sorted().boxed().toList(),
            "average",
                    amounts -> known(amounts).count() == 0
                            ? null
                            : new BigDecimal(BigDecimal.valueOf(known(amounts).sum())
                                    .divide(BigDecimal.valueOf(known(amounts).count()), MathContext.DECIMAL128)
                                    .stripTrailingZeros()
                                    .toPlainString()));

    @ParameterizedTest
    @CsvSource({"EACH,1", "CHANGES,2", "LATEST,3"})
    void publishedTablesEqualARecomputation(Emit emit, long seed) {
        App app = App.offline(Ready.class).guarantee("at_least_once");
        RECOMPUTE
                .keySet()
                .forEach(name -> app.with(
                        "tributary.aggregates." + name + ".emit=" + emit,
                        "tributary.aggregates." + name + ".to=" + name));
        Random random = new Random(seed);
        Map<String, Trades.Trade> rows = new HashMap<>();
        Map<String, Map<String, String>> published = new HashMap<>();
        try (Driver driver = app.drive()) {
            for (int step = 0; step < 200; step++) {
                String key = "t" + random.nextInt(8);
                Trades.Trade row = random.nextInt(4) == 0
                        ? null
                        : new Trades.Trade(
                                random.nextInt(10) == 0 ? null : "a" + random.nextInt(3),
                                random.nextInt(6) == 0 ? null : (Long) (random.nextInt(7) * 5L - 10));
                rows.compute(key, (unused, before) -> row == null || row.accountId() == null ? null : row);
                driver.send("in", key, row == null ? null : JsonMapper.shared().writeValueAsString(row));
                if (emit == Emit.LATEST) {
                    assertThat(driver.read("count")).isEmpty();
                    if (random.nextInt(4) > 0) {
                        continue;
                    }
                    driver.advance(Duration.ofSeconds(1));
                }
                RECOMPUTE.forEach((name, recompute) -> {
                    Map<String, String> table = published.computeIfAbsent(name, unused -> new HashMap<>());
                    List<Message> updates = driver.read(name);
                    assertThat(updates).extracting(Message::key).doesNotHaveDuplicates();
                    for (Message update : updates) {
                        String value = asText(name, update.value());
                        assertThat(emit == Emit.CHANGES && Objects.equals(table.get(update.key()), value))
                                .as("a repeat")
                                .isFalse();
                        table.compute(update.key(), (group, before) -> value);
                    }
                    assertThat(table).as(name).isEqualTo(recomputed(rows, recompute));
                });
            }
        }
    }

    private static Map<String, String> recomputed(
            Map<String, Trades.Trade> rows, Function<List<Long>, Object> recompute) {
        Map<String, String> table = new HashMap<>();
        rows.values().stream()
                .collect(Collectors.groupingBy(
                        Trades.Trade::accountId, Collectors.mapping(Trades.Trade::amount, Collectors.toList())))
                .forEach((group, amounts) -> Optional.ofNullable(recompute.apply(amounts))
                        .ifPresent(
                                result -> table.put(group, JsonMapper.shared().writeValueAsString(result))));
        return table;
    }

    /** A count is in Kafka's binary form, and always below 128 here. */
    private static String asText(String name, String value) {
        return value != null && name.equals("count")
                ? String.valueOf(ByteBuffer.wrap(Message.bytes(value)).getLong())
                : value;
    }

    private static LongStream known(List<Long> amounts) {
        return amounts.stream().filter(Objects::nonNull).mapToLong(Long::longValue);
    }

    public static class Mutable {

        public long sum;

        Mutable change(Trades.Trade trade, int sign) {
            sum += sign * requireNonNullElse(trade.amount(), 0L);
            return this;
        }
    }

    static class Ready {

        private static BigDecimal decimal(Trades.Trade trade) {
            return trade.amount() == null ? null : BigDecimal.valueOf(trade.amount());
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "accountId")
        TableAggregator<String, Trades.Trade, Long> count() {
            return TableAggregators.count();
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "accountId")
        TableAggregator<String, Trades.Trade, BigDecimal> sum() {
            return TableAggregators.sum(Trades.Trade::amount);
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "accountId")
        FinishingAggregator<String, Trades.Trade, Average, BigDecimal> average() {
            return TableAggregators.average(Trades.Trade::amount);
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "accountId")
        FinishingAggregator<String, Trades.Trade, ValueCounts<BigDecimal>, BigDecimal> min() {
            return TableAggregators.min(Ready::decimal);
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "accountId")
        FinishingAggregator<String, Trades.Trade, ValueCounts<BigDecimal>, BigDecimal> max() {
            return TableAggregators.max(Ready::decimal);
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "accountId")
        FinishingAggregator<String, Trades.Trade, ValueCounts<Long>, List<Long>> distinct() {
            return TableAggregators.distinct(Trades.Trade::amount);
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "accountId")
        TableAggregator<String, Trades.Trade, Mutable> inPlace() {
            Mutable shared = new Mutable();
            return TableAggregator.of(
                    () -> shared, (total, trade) -> total.change(trade, 1), (total, trade) -> total.change(trade, -1));
        }
    }
}
