package io.tributary.benchmark;

import static io.tributary.benchmark.Arena.Entry.ours;
import static io.tributary.benchmark.Arena.Entry.peer;

import io.tributary.function.StreamFunction;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.util.function.SingletonSupplier;

/** The joins on wide rows, and a source from Debezium. */
record ShapeRuns(Arena arena) {

    private static final int WIDE = 3_500_000;
    private static final int CAPTURED = 3_000_000;

    /** The schemas would otherwise fill 13 GB, and the run would time how a virtual machine's host pages those. */
    private static final Map<String, String> COMPRESSED = Map.of("compression.type", "lz4");

    static final String DEBEZIUM = "tributary.topics.captured.format=debezium";

    void run() {
        joins("wide", UnaryOperator.identity());
        joins("snake", RowShapes.snakeCase());
        Supplier<List<int[]>> expected =
                SingletonSupplier.of(() -> Arena.checksums(CAPTURED, number -> Orders.order(number, Orders.CUSTOMERS)));
        UnaryOperator<String> snakeCase = RowShapes.snakeCase();
        arena.rounds(
                List.of(peer("debezium.by-hand", ByHand.class), ours("debezium.tributary", Tributary.class, DEBEZIUM)),
                () -> arena.fill("captured", COMPRESSED, CAPTURED, number -> RowShapes.captured(number, snakeCase)),
                entry -> arena.with(entry, (jvm, out) -> {
                    arena.samples().add(entry.name(), arena.steadyRate(jvm, out, 400_000, CAPTURED));
                    jvm.stop();
                    arena.requireStartOf(expected.get(), out);
                }));
    }

    private void joins(String shape, UnaryOperator<String> spelling) {
        String in = "in=orders-" + shape;
        Supplier<List<int[]>> expected = SingletonSupplier.of(() -> Arena.checksums(WIDE, Orders::enriched));
        arena.rounds(
                List.of(
                        peer(shape + ".by-hand", JoinContenders.ByHand.class, in),
                        ours(shape + ".tributary", JoinContenders.Tributary.class, in),
                        ours(shape + SecondRelease.SUFFIX, JoinContenders.Tributary.class, in),
                        peer(
                                shape + ".no-join",
                                JoinContenders.NoJoin.class,
                                Stream.concat(Stream.of(in), Stream.of(JoinRuns.TUNED))
                                        .toArray(String[]::new))),
                () -> {
                    Orders.fillCustomers(arena, "customers", Orders.CUSTOMERS);
                    Orders.fillProducts(arena);
                    arena.fill("orders-" + shape, WIDE, number -> RowShapes.wide(number, spelling));
                },
                entry -> arena.with(entry, (jvm, out) -> {
                    arena.samples().add(entry.name(), arena.steadyRate(jvm, out, 700_000, WIDE));
                    jvm.stop();
                    arena.requireStartOf(expected.get(), out);
                }));
    }

    static class Tributary {
        @Bean
        @StreamFunction(from = "${in:captured}", to = "${out}")
        Function<Orders.Order, Orders.Order> orders() {
            return order -> order;
        }
    }

    @EnableKafkaStreams
    static class ByHand {
        @Bean
        KStream<String, Orders.Order> orders(StreamsBuilder builder, Environment settings) {
            JsonConverter converter = new JsonConverter();
            converter.configure(Map.of("schemas.enable", true), false);
            KStream<String, Orders.Order> orders = builder.stream(
                            "captured", Consumed.with(Serdes.String(), Serdes.ByteArray()))
                    .mapValues(bytes -> {
                        Struct row = ((Struct) converter
                                        .toConnectData("captured", bytes)
                                        .value())
                                .getStruct("after");
                        return new Orders.Order(
                                row.getString("customer_id"),
                                row.getString("product_id"),
                                row.getInt32("quantity"),
                                row.getInt64("placed_at"));
                    });
            orders.to(
                    settings.getProperty("out"),
                    Produced.with(Serdes.String(), JoinContenders.json(Orders.Order.class)));
            return orders;
        }
    }
}
