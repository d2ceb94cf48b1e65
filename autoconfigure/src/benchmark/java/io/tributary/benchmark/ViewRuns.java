package io.tributary.benchmark;

import static io.tributary.benchmark.Arena.Entry.EXACTLY_ONCE;
import static io.tributary.benchmark.Arena.Entry.ours;
import static io.tributary.benchmark.Arena.Entry.peer;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.testing.Flights;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingSupplier;
import tools.jackson.databind.json.JsonMapper;

/** A view of three joins under exactly-once. Each piece of work lasts from its commit until the broker has the last right result. */
record ViewRuns(Arena arena) {

    private static final int WARM_COPIES = 4;
    private static final int COPIES = 12;

    void run() {
        if (System.getProperty("flights.dir", "").isBlank()) {
            return;
        }
        List<Arena.Entry> entries = List.of(
                ours("view.tributary", ViewContenders.Tributary.class),
                peer(
                        "view.foreign-keys",
                        ViewContenders.ForeignKeys.class,
                        Stream.concat(
                                        Stream.of(JoinRuns.TUNED),
                                        Stream.of(
                                                EXACTLY_ONCE,
                                                "spring.kafka.streams.properties.repartition.purge.interval.ms=86400000"))
                                .toArray(String[]::new)),
                peer("view.flink-rocksdb", Object.class),
                peer("view.flink-hashmap", Object.class));
        arena.rounds(entries, ViewRuns::fetchFlink, entry -> {
            String id = Kafka.unique("view");
            Kafka kafka = arena.kafka();
            kafka.cluster()
                    .create(List.of(new NewTopic(id, Arena.PARTITIONS, (short) 1)
                            .configs(Map.of("message.timestamp.type", "LogAppendTime"))));
            kafka.create(Arena.PARTITIONS, id + ".flights", id + ".airlines", id + ".airports", id + ".planes");
            Stream.of("airlines", "airports", "planes")
                    .forEach(table -> kafka.sendAll(Flights.lines(table + ".tsv").stream()
                            .map(line -> Message.record(id + "." + table, line[0], line[1]))));
            arena.with(
                    id,
                    state -> entry.beans() == Object.class ? flink(entry, id, state) : arena.start(entry, id, state),
                    jvm -> measure(entry.name(), new Run(id, jvm)));
        });
    }

    private static void fetchFlink() {
        ProcessBuilder maven = new ProcessBuilder(
                "mvn",
                "-B",
                "-q",
                "-f",
                "src/benchmark/flink/pom.xml",
                "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
                "-DoutputDirectory=" + Path.of("target/benchmark/flink").toAbsolutePath());
        Assert.state(
                ThrowingSupplier.of(() -> maven.inheritIO().start().waitFor()).get() == 0, "Cannot fetch Flink");
    }

    /** With its state on the heap, it needs more than the others have. */
    private Jvm flink(Arena.Entry entry, String id, Path state) {
        String backend = entry.name().split("-", -1)[1];
        return new Jvm(
                entry.name(),
                "target/benchmark/flink/*",
                List.of(
                        backend.equals("rocksdb") ? "-Xmx512m" : "-Xmx2g",
                        "--add-opens=java.base/java.util=ALL-UNNAMED"),
                "src/benchmark/flink/FlinkView.java",
                List.of(arena.kafka().address(), id, state.toString(), backend));
    }

    private void measure(String name, Run run) {
        try (run) {
            run.add(0, WARM_COPIES);
            run.rename();
            arena.samples().add(name + ".new", run.add(WARM_COPIES, COPIES));
            arena.samples().add(name + ".rename", run.rename());
            if (!name.contains("flink")) {
                arena.samples().add(name + ".bytes", (double) internalBytes(run.id) / (COPIES * run.flights.size()));
            }
        }
    }

    private long internalBytes(String id) {
        Cluster cluster = arena.kafka().cluster();
        return cluster
                .await(cluster.admin()
                        .describeLogDirs(
                                cluster.brokers().stream().map(Node::id).toList())
                        .allDescriptions())
                .values()
                .stream()
                .flatMap(folders -> folders.values().stream())
                .flatMap(folder -> folder.replicaInfos().entrySet().stream())
                .filter(log -> log.getKey().topic().startsWith(id + "-"))
                .mapToLong(log -> log.getValue().size())
                .sum();
    }

    private static <T> Map<String, T> rows(String file, Class<T> type) {
        return Flights.lines(file).stream()
                .collect(Collectors.toMap(
                        line -> line[0], line -> JsonMapper.shared().readValue(line[1], type)));
    }

    /** One contender's topics, and what its output must be. */
    private final class Run implements AutoCloseable {

        private final String id;
        private final Jvm jvm;
        private final Map<String, Flights.Flight> flights = rows("flights-january.tsv.gz", Flights.Flight.class);
        private final Map<String, Flights.Airline> airlines = rows("airlines.tsv", Flights.Airline.class);
        private final Map<String, Flights.Airport> airports = rows("airports.tsv", Flights.Airport.class);
        private final Map<String, Flights.Plane> planes = rows("planes.tsv", Flights.Plane.class);
        private final Map<String, String> written = new HashMap<>();
        private final KafkaConsumer<byte[], byte[]> results;
        private final Producer<byte[], byte[]> producer;
        private int copies;

        Run(String id, Jvm jvm) {
            this.id = id;
            this.jvm = jvm;
            this.results = arena.kafka().follow(id);
            this.producer = arena.kafka().newProducer(Map.of("transactional.id", "load-" + id, "batch.size", 131_072));
            producer.initTransactions();
        }

        /** Flights a second. */
        double add(int from, int to) {
            copies = to;
            return (to - from)
                    * flights.size()
                    / secondsFor(IntStream.range(from, to)
                            .boxed()
                            .flatMap(copy -> flights.entrySet().stream()
                                    .map(flight ->
                                            record(".flights", flight.getKey() + "/" + copy, flight.getValue()))));
        }

        double rename() {
            airlines.replaceAll((code, airline) -> new Flights.Airline(airline.name() + "!"));
            return copies
                    * flights.size()
                    / secondsFor(airlines.entrySet().stream()
                            .map(airline -> record(".airlines", airline.getKey(), airline.getValue())));
        }

        @Override
        public void close() {
            results.close();
            producer.close();
        }

        /** The output is read only once it has stopped growing, so that the check takes no time from the contender. */
        private double secondsFor(Stream<ProducerRecord<byte[], byte[]>> records) {
            Map<String, String> expected = expected();
            long changed = expected.entrySet().stream()
                    .filter(one -> !one.getValue().equals(written.get(one.getKey())))
                    .count();
            long before = arena.awaitSize(jvm, id, 0);
            producer.beginTransaction();
            records.forEach(producer::send);
            producer.flush();
            Deadline.after(Duration.ofSeconds(2)).await(new CompletableFuture<>());
            long began = System.currentTimeMillis();
            producer.commitTransaction();
            long last = 0;
            for (long size = arena.awaitSize(jvm, id, before + changed); !written.equals(expected); ) {
                Deadline.after(Duration.ofSeconds(2)).await(new CompletableFuture<>());
                long earlier = size;
                size = arena.awaitSize(jvm, id, 0);
                Assert.state(System.currentTimeMillis() - began < 600_000, "The results are still wrong");
                for (boolean reads = size - earlier < 100; reads; ) {
                    ConsumerRecords<byte[], byte[]> polled = results.poll(Duration.ofMillis(500));
                    for (ConsumerRecord<byte[], byte[]> result : polled) {
                        String key = Message.text(result.key());
                        String value = Message.text(result.value());
                        if (!Objects.equals(value == null ? written.remove(key) : written.put(key, value), value)) {
                            last = Math.max(last, result.timestamp());
                        }
                    }
                    reads = !polled.isEmpty();
                }
            }
            return (last - began) / 1e3;
        }

        private Map<String, String> expected() {
            Map<String, String> expected = new HashMap<>();
            flights.forEach((key, flight) -> {
                if (airports.containsKey(flight.dest())) {
                    String result = JsonMapper.shared()
                            .writeValueAsString(ViewContenders.Result.of(flight, airlines.get(flight.carrier()))
                                    .to(airports.get(flight.dest()))
                                    .in(planes.get(flight.tailnum())));
                    IntStream.range(0, copies).forEach(copy -> expected.put(key + "/" + copy, result));
                }
            });
            return expected;
        }

        private ProducerRecord<byte[], byte[]> record(String suffix, String key, Object value) {
            return Message.record(id + suffix, key, JsonMapper.shared().writeValueAsString(value));
        }
    }
}
