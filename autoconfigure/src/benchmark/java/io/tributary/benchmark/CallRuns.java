package io.tributary.benchmark;

import static io.tributary.benchmark.Arena.Entry.ours;
import static io.tributary.benchmark.Arena.Entry.peer;

import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.ParallelStreamProcessor;
import io.tributary.function.StreamFunction;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.util.Assert;

/** A step that calls something slow, 200 calls at a time, on one partition with 10,000 keys and under exactly-once. */
record CallRuns(Arena arena) {

    private static final int CONCURRENCY = 200;
    private static final int RECORDS = 2_000_000;
    private static final String TOPIC = "calls";

    void run() {
        List<Arena.Entry> entries = List.of(
                ours("calls.tributary-50", Tributary.class, "millis=50"),
                        peer("calls.parallel-50", Parallel.class, "millis=50"),
                ours("calls.tributary-1", Tributary.class, "millis=1"),
                        peer("calls.parallel-1", Parallel.class, "millis=1"));
        arena.rounds(
                entries,
                this::fill,
                entry -> arena.with(entry, (jvm, out) -> {
                    arena.samples().add(entry.name(), committedRate(out));
                }));
        arena.rounds(List.of(ours("calls.beside", Beside.class, "millis=50")), this::fill, arena::withResultsOf);
        arena.rounds(List.of(ours("calls.bulk", Bulk.class, "millis=20")), this::fill, arena::withResultsOf);
    }

    private void fill() {
        if (!arena.kafka().topics().contains(TOPIC)) {
            arena.kafka().create(1, TOPIC);
            arena.kafka()
                    .sendAll(IntStream.range(0, RECORDS)
                            .mapToObj(number -> Message.record(TOPIC, "k" + number % 10_000, "" + number)));
        }
    }

    /** Over ten seconds, after fifteen of warm-up. Each key's results must be complete and in order. */
    private double committedRate(String topic) {
        Map<String, Integer> last = new HashMap<>();
        try (KafkaConsumer<byte[], byte[]> results = arena.kafka().follow(topic)) {
            ToLongFunction<Duration> read = time -> {
                long count = 0;
                for (Deadline end = Deadline.after(time); !end.hasPassed(); ) {
                    for (ConsumerRecord<byte[], byte[]> result : results.poll(Duration.ofMillis(20))) {
                        int number = Integer.parseInt(Message.text(result.value()));
                        Integer before = last.put(Message.text(result.key()), number);
                        Assert.state(
                                before == null ? number < 10_000 : number == before + 10_000,
                                "lost, doubled or out of order");
                        count++;
                    }
                }
                return count;
            };
            Waits.patiently().until(() -> read.applyAsLong(Duration.ofMillis(100)) > 0);
            Assert.state(read.applyAsLong(Duration.ofSeconds(15)) > 0, "no results");
            return read.applyAsLong(Duration.ofSeconds(10)) / 10.0;
        }
    }

    private static UnaryOperator<String> service(Environment settings) {
        long nanos = settings.getRequiredProperty("millis", Long.class) * 1_000_000;
        return text -> {
            for (Deadline end = new Deadline(System.nanoTime() + nanos); !end.hasPassed(); ) {
                LockSupport.parkNanos(end.remaining().toNanos());
            }
            return text;
        };
    }

    static class Tributary {
        @Bean
        @StreamFunction(from = TOPIC, concurrency = CONCURRENCY, to = "${out}")
        UnaryOperator<String> call(Environment settings) {
            return service(settings);
        }
    }

    @Import(Tributary.class)
    static class Beside extends CommandRuns.Tributary {
        @Bean
        @Override
        ApplicationRunner measure(RoundTrips trips, ApplicationContext context) {
            return arguments -> {
                trips.inParallel(Deadline.after(Duration.ofSeconds(15))::hasPassed);
                trips.inSequence();
            };
        }
    }

    static class Bulk {
        private final LongAdder saved = new LongAdder();

        @Bean
        @StreamFunction(from = TOPIC, batch = 500)
        Consumer<Map<String, String>> save(Environment settings) {
            UnaryOperator<String> service = service(settings);
            return rows -> {
                Assert.hasText(service.apply("rows"), "no answer");
                saved.add(rows.size());
            };
        }

        @Bean
        ApplicationRunner measure() {
            return arguments -> {
                Deadline.after(Duration.ofSeconds(15)).await(new CompletableFuture<>());
                saved.reset();
                Deadline.after(Duration.ofSeconds(10)).await(new CompletableFuture<>());
                Contender.result("rows", saved.sum() / 10.0);
            };
        }
    }

    static class Parallel {
        @Bean(destroyMethod = "closeDontDrainFirst")
        ParallelStreamProcessor<String, String> processor(Environment settings) {
            String out = settings.getRequiredProperty("out");
            String servers = settings.getRequiredProperty("spring.kafka.bootstrap-servers");
            ParallelStreamProcessor<String, String> processor =
                    ParallelStreamProcessor.createEosStreamProcessor(ParallelConsumerOptions.<String, String>builder()
                            .ordering(ParallelConsumerOptions.ProcessingOrder.KEY)
                            .maxConcurrency(CONCURRENCY)
                            .commitMode(ParallelConsumerOptions.CommitMode.PERIODIC_TRANSACTIONAL_PRODUCER)
                            .ignoreReflectiveAccessExceptionsForAutoCommitDisabledCheck(true)
                            .consumer(new KafkaConsumer<>(
                                    Map.of(
                                            "bootstrap.servers",
                                            servers,
                                            "group.id",
                                            out,
                                            "enable.auto.commit",
                                            false,
                                            "auto.offset.reset",
                                            "earliest",
                                            "isolation.level",
                                            "read_committed"),
                                    new StringDeserializer(),
                                    new StringDeserializer()))
                            .producer(new KafkaProducer<>(
                                    Map.of("bootstrap.servers", servers, "transactional.id", out, "linger.ms", 0),
                                    new StringSerializer(),
                                    new StringSerializer()))
                            .build());
            UnaryOperator<String> service = service(settings);
            processor.subscribe(List.of(TOPIC));
            processor.pollAndProduce(polled -> new ProducerRecord<>(out, polled.key(), service.apply(polled.value())));
            return processor;
        }
    }
}
