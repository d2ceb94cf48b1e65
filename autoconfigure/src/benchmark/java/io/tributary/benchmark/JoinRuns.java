package io.tributary.benchmark;

import static io.tributary.benchmark.Arena.Entry.EXACTLY_ONCE;
import static io.tributary.benchmark.Arena.Entry.ours;
import static io.tributary.benchmark.Arena.Entry.peer;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Flights;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.streams.KeyValue;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** Throughput of joins, and the delay of a late row. */
record JoinRuns(Arena arena) {

    static final String[] TUNED = {
        "spring.kafka.streams.properties.batch.size=262144",
        "spring.kafka.streams.properties.send.buffer.bytes=-1",
        "spring.kafka.streams.properties.receive.buffer.bytes=-1"
    };
    private static final String WAIT = "tributary.joins.with-customer.wait-for=1h";
    private static final String FEW_CUSTOMERS = "tributary.topics.customers.table.cache-size=10000";
    private static final String FEW_PRODUCTS = "tributary.topics.products.table.cache-size=1000";
    private static final String TWO_THREADS = "spring.kafka.streams.properties.num.stream.threads=2";
    private static final String BINDING = "spring.cloud.stream.bindings.enrich-";
    private static final String SERDE = "spring.cloud.stream.kafka.streams.bindings.enrich-";
    private static final int HELD = 100_000;
    private static final int FLIGHT_COPIES = 100;

    /** Starts each flight with fields that its type does not have. */
    private static final String UNREAD = "{\"status\":\"departed\",\"terminal\":4,\"gateNumber\":\"B22\",";

    void run() {
        orders();
        if (!System.getProperty("flights.dir", "").isBlank()) {
            flights();
        }
        lateRows();
    }

    private void orders() {
        List<Arena.Entry> entries = List.of(
                peer("join.by-hand", JoinContenders.ByHand.class),
                peer(
                        "join.cloud-stream",
                        JoinContenders.CloudStream.class,
                        BINDING + "in-0.destination=orders",
                        BINDING + "in-1.destination=customers",
                        BINDING + "in-2.destination=products",
                        BINDING + "out-0.destination=${out}",
                        SERDE + "in-1.consumer.value-serde=" + JoinContenders.CustomerSerde.class.getName(),
                        SERDE + "in-2.consumer.value-serde=" + JoinContenders.ProductSerde.class.getName(),
                        SERDE + "out-0.producer.value-serde=" + JoinContenders.EnrichedSerde.class.getName(),
                        "spring.cloud.function.definition=enrich",
                        "spring.kafka.streams.application-id=${out}"),
                ours("join.tributary", JoinContenders.Tributary.class),
                ours("join" + SecondRelease.SUFFIX, JoinContenders.Tributary.class),
                peer("join.no-join", JoinContenders.NoJoin.class, TUNED),
                peer("join.tuned", JoinContenders.Tuned.class, TUNED),
                peer("join.copy", JoinContenders.Copy.class, TUNED),
                ours("join.small-cache", JoinContenders.Tributary.class, FEW_CUSTOMERS, FEW_PRODUCTS),
                ours(
                        "join.small-cache-threads",
                        JoinContenders.Tributary.class,
                        FEW_CUSTOMERS,
                        FEW_PRODUCTS,
                        TWO_THREADS),
                peer("join.by-hand-threads", JoinContenders.ByHand.class, TWO_THREADS),
                peer("join.by-hand-eos", JoinContenders.ByHand.class, EXACTLY_ONCE),
                ours("join.waiting", JoinContenders.Tributary.class, WAIT),
                ours("join.held", JoinContenders.Tributary.class, WAIT, "in=orders-held"));
        Supplier<List<int[]>> expected = SingletonSupplier.of(() -> Arena.checksums(Orders.TOTAL, Orders::enriched));
        arena.rounds(entries, () -> Orders.fill(arena), entry -> {
            if (entry.name().equals("join.held")) {
                fillHeld();
            }
            arena.with(entry, (jvm, out) -> {
                ExecutorService updates = updateCustomers();
                try {
                    arena.samples().add(entry.name(), arena.steadyRate(jvm, out, Orders.MEASURED, Orders.TOTAL));
                } finally {
                    updates.shutdown();
                }
                jvm.stop();
                if (entry.beans() != JoinContenders.Copy.class) {
                    arena.requireStartOf(expected.get(), out);
                }
            });
        });
    }

    private void fillHeld() {
        arena.fill(
                "orders-held",
                HELD + Orders.TOTAL,
                number -> number < HELD
                        ? KeyValue.pair("held" + number, new Orders.Order("late" + number, "p1", 1, 0))
                        : Orders.order(number - HELD, Orders.CUSTOMERS));
    }

    /** 1,000 updates a second, of a field that the output does not show. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private ExecutorService updateCustomers() {
        Random random = new Random(1);
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        Runnable fifty = () -> arena.kafka()
                .sendAll(random.ints(50, 0, Orders.CUSTOMERS)
                        .boxed()
                        .map(number -> Message.record(
                                "customers",
                                "c" + number,
                                JsonMapper.shared().writeValueAsString(Orders.customer("c" + number, (int)
                                        (System.nanoTime() % 1_000))))));
        timer.scheduleAtFixedRate(fifty, 0, 50, TimeUnit.MILLISECONDS);
        return timer;
    }

    private void flights() {
        long total = Flights.expected().get("enriched").asLong() * FLIGHT_COPIES;
        Set<Long> checksums = new HashSet<>();
        Runnable prepare = () -> {
            List<String[]> flights = Flights.lines("flights-january.tsv.gz");
            Flights.loadTables(arena.kafka(), "f-");
            arena.kafka().create(Arena.PARTITIONS, "f-flights");
            IntStream.range(0, FLIGHT_COPIES)
                    .forEach(copy -> arena.kafka()
                            .sendAll(flights.stream()
                                    .map(line -> Message.record("f-flights", line[0], UNREAD + line[1].substring(1)))));
        };
        List<Arena.Entry> entries = List.of(
                peer("flights.by-hand", JoinContenders.FlightsByHand.class),
                peer("flights.no-join", JoinContenders.FlightsNoJoin.class, TUNED),
                ours("flights.tributary", Flights.class, "app=f", "tributary.joins.with-plane.to=${out}"),
                ours("flights" + SecondRelease.SUFFIX, Flights.class, "app=f", "tributary.joins.with-plane.to=${out}"));
        arena.rounds(
                entries,
                prepare,
                entry -> arena.with(entry, (jvm, out) -> {
                    arena.samples().add(entry.name(), arena.steadyRate(jvm, out, 500_000, total));
                    if (entry.beans() != JoinContenders.FlightsNoJoin.class) {
                        checksums.add(arena.checksum(out, total));
                        assertThat(checksums).as("distinct outputs").hasSize(1);
                    }
                }));
    }

    /** From the sending of a row until its held record's result has been read, committed, on an idle stream. */
    private void lateRows() {
        Kafka kafka = arena.kafka();
        List<Arena.Entry> entries = List.of(ours(
                "late-row", JoinContenders.Tributary.class, WAIT, "in=${out}-commands", "customers=${out}-replies"));
        arena.rounds(
                entries,
                () -> Orders.fillProducts(arena),
                entry -> arena.with(entry, (jvm, out) -> {
                    try (KafkaConsumer<byte[], byte[]> results = kafka.follow(out)) {
                        IntStream.range(0, 50)
                                .forEach(number -> kafka.send(
                                        out + "-commands",
                                        "o" + number,
                                        JsonMapper.shared()
                                                .writeValueAsString(new Orders.Order("c" + number, "p1", 1, 0))));
                        jvm.awaitOutput("Contender is done");
                        double[] millis = IntStream.range(0, 50)
                                .mapToDouble(number -> {
                                    long start = System.nanoTime();
                                    kafka.send(
                                            out + "-replies",
                                            "c" + number,
                                            JsonMapper.shared().writeValueAsString(Orders.customer("c" + number, 0)));
                                    assertThat(results.poll(Duration.ofMinutes(1)))
                                            .isNotEmpty();
                                    return (System.nanoTime() - start) / 1e6;
                                })
                                .skip(10)
                                .toArray();
                        arena.samples().add("late-row.p50", Samples.percentile(millis, 50));
                        arena.samples().add("late-row.max", Samples.percentile(millis, 100));
                    }
                }));
    }
}
