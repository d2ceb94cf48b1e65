package io.tributary.benchmark;

import static io.tributary.benchmark.Arena.Entry.EXACTLY_ONCE;
import static io.tributary.benchmark.Arena.Entry.ours;
import static io.tributary.benchmark.Arena.Entry.peer;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.join.GlobalJoin;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafkaStreams;

/** Large tables, and aggregates. */
record ScaleRuns(Arena arena) {

    private static final int ROWS = 5_000_000;
    private static final int ORDERS = 100_000;
    private static final int TRADES = 500_000;

    void run() {
        aggregates();
        tables();
        indexes();
        resumes("load", JoinContenders.Tributary.class);
        resumes("index", ByEmail.class);
    }

    private void tables() {
        Set<Long> checksums = new HashSet<>();
        Runnable prepare = () -> {
            Orders.fillProducts(arena);
            Orders.fillCustomers(arena, "large", ROWS);
            Orders.fillCustomers(arena, "tenth", ROWS / 10);
            arena.fill("orders-large", ORDERS, number -> Orders.order(number, ROWS));
        };
        List<Arena.Entry> entries = List.of(
                peer("load.by-hand", JoinContenders.ByHand.class, "customers=large", "in=orders-large"),
                ours("load.tributary", JoinContenders.Tributary.class, "customers=large", "in=orders-large"),
                ours("load.tenth", JoinContenders.Tributary.class, "customers=tenth", "in=${out}-commands"));
        arena.rounds(
                entries,
                prepare,
                entry -> arena.with(entry, (jvm, out) -> {
                    if (entry.settings().contains("customers=large")) {
                        arena.awaitSize(jvm, out, ORDERS);
                        checksums.add(arena.checksum(out, ORDERS));
                        assertThat(checksums).as("distinct outputs").hasSize(1);
                        peakResidentMegabytes(jvm)
                                .ifPresent(size -> arena.samples().add(entry.name() + ".resident", size));
                    }
                    jvm.awaitOutput("Contender is done");
                }));
    }

    /** Both tables are larger than the cache, so most lookups go to the stores. */
    private void indexes() {
        List<Arena.Entry> entries = List.of(
                ours("index.large", ByEmail.class, "customers=large", "in=asks-large"),
                ours("index.tenth", ByEmail.class, "customers=tenth", "in=asks-tenth"));
        Runnable prepare = () -> Map.of("large", ROWS, "tenth", ROWS / 10).forEach((name, rows) -> {
            Orders.fillCustomers(arena, name, rows);
            arena.fill("asks-" + name, 10 * ORDERS, number -> Orders.order(number, rows));
        });
        arena.rounds(
                entries,
                prepare,
                entry -> arena.with(
                        entry,
                        (jvm, out) -> arena.samples().add(entry.name(), arena.rate(jvm, out, 5 * ORDERS, 9 * ORDERS))));
    }

    /** Kills an exactly-once instance that has loaded, and starts it again on its state. */
    private void resumes(String stem, Class<?> beans) {
        Arena.Entry entry = ours(stem + ".killed", beans, EXACTLY_ONCE, "customers=large", "in=${out}-commands");
        arena.rounds(
                List.of(entry),
                () -> {
                    Orders.fillProducts(arena);
                    Orders.fillCustomers(arena, "large", ROWS);
                },
                same -> {
                    String state = "spring.kafka.streams.state-dir=" + Scratch.directory();
                    String id = "spring.kafka.streams.application-id=" + Kafka.unique("killed");
                    // An index is kept only if the settings stay the same.
                    String topic = Kafka.unique("same");

                    for (String name : List.of(stem + ".killed", stem + ".resumed")) {
                        arena.with(
                                new Arena.Entry(
                                        name,
                                        entry.beans(),
                                        Stream.concat(
                                                        entry.settings().stream(),
                                                        Stream.of(
                                                                state,
                                                                id,
                                                                "out=" + topic,
                                                                "tributary.create-topics=all"))
                                                .toList()),
                                (jvm, out) -> {
                                    jvm.awaitOutput("Contender is done");
                                    Waits.steadily(
                                            Duration.ofSeconds(3),
                                            () -> assertThat(jvm.process().isAlive())
                                                    .isTrue());
                                    jvm.close();
                                });
                    }
                });
    }

    static class ByEmail {
        @Bean
        KeyValueMapper<String, Orders.Order, String> email() {
            return (key, order) -> order.customerId() + "@example.com";
        }

        @Bean
        @GlobalJoin(from = "${in}", table = "${customers}", keyMapper = "email", rowKey = "email", to = "${out}")
        ValueJoiner<Orders.Order, Orders.Customer, Orders.CustomerOrder> withCustomer() {
            return Orders.CustomerOrder::new;
        }
    }

    /** Known on Linux only. */
    private static Optional<Double> peakResidentMegabytes(Jvm jvm) {
        try (Stream<String> status =
                Files.lines(Path.of("/proc", "" + jvm.process().pid(), "status"))) {
            return status.filter(line -> line.startsWith("VmHWM"))
                    .map(line -> Double.parseDouble(line.replaceAll("\\D", "")) / 1024)
                    .findFirst();
        } catch (IOException ex) {
            return Optional.empty();
        }
    }

    private void aggregates() {
        Set<Map<String, String>> tables = new HashSet<>();
        Runnable prepare = () -> arena.fill("trades", TRADES, number -> {
            int trade = new SplittableRandom(number).nextInt(100_000);
            return KeyValue.pair("t" + trade, new Trade("a" + trade % 1_000, number % 1_000));
        });
        List<Arena.Entry> entries = List.of(
                peer(
                        "aggregate.by-hand",
                        ByHand.class,
                        EXACTLY_ONCE,
                        "spring.kafka.streams.state-store-cache-max-size=0"),
                ours("aggregate.tributary", Tributary.class));
        arena.rounds(
                entries,
                prepare,
                entry -> arena.with(entry, (jvm, out) -> {
                    arena.samples().add(entry.name(), arena.rate(jvm, out, TRADES / 4, TRADES - 50_000));
                    arena.awaitSize(jvm, out, TRADES);
                    tables.add(Message.latest(arena.kafka().await(out, TRADES)));
                    assertThat(tables.size()).as("distinct final tables").isOne();
                }));
    }

    record Trade(String account, long amount) {}

    record Totals(long count, long sum) {

        Totals plus(Trade trade) {
            return new Totals(count + 1, sum + trade.amount());
        }

        Totals minus(Trade trade) {
            return new Totals(count - 1, sum - trade.amount());
        }
    }

    static class Tributary {
        @Bean
        @TableAggregate(from = "trades", groupBy = "account", to = "${out}")
        TableAggregator<String, Trade, Totals> totals() {
            return TableAggregator.of(() -> new Totals(0, 0), Totals::plus, Totals::minus);
        }
    }

    @EnableKafkaStreams
    static class ByHand {
        @Bean
        KTable<String, Totals> totals(StreamsBuilder builder, Environment settings) {
            KTable<String, Totals> totals = builder.table(
                            "trades", Consumed.with(Serdes.String(), JoinContenders.json(Trade.class)))
                    .groupBy(
                            (key, trade) -> KeyValue.pair(trade.account(), trade),
                            Grouped.with(Serdes.String(), JoinContenders.json(Trade.class)))
                    .aggregate(
                            () -> new Totals(0, 0),
                            (key, trade, all) -> all.plus(trade),
                            (key, trade, all) -> all.minus(trade),
                            Materialized.with(Serdes.String(), JoinContenders.json(Totals.class)));
            totals.toStream().to(settings.getProperty("out"));
            return totals;
        }
    }
}
