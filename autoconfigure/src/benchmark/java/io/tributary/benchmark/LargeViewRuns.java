package io.tributary.benchmark;

import static io.tributary.benchmark.Arena.Entry.ours;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.join.GlobalJoin;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** A view of five million orders with five customers, one of whom is renamed while new orders come. */
record LargeViewRuns(Arena arena) {

    private static final int ROWS = 5_000_000;
    private static final int CUSTOMERS = 5;

    void run() {
        Kafka kafka = arena.kafka();
        arena.rounds(
                List.of(ours("view.large", Tributary.class)),
                () -> {},
                entry -> arena.with(entry, (jvm, out) -> {
                    IntStream.range(0, CUSTOMERS).forEach(number -> kafka.send(out + "-replies", "c" + number, "Ada"));
                    kafka.sendAll(
                            IntStream.range(0, ROWS).mapToObj(number -> order(out, "o" + number, number % CUSTOMERS)));
                    arena.awaitSize(jvm, out, ROWS);
                    try (KafkaConsumer<byte[], byte[]> results = kafka.follow(out)) {
                        for (int partition = 0; partition < Arena.PARTITIONS; partition++) {
                            ProducerRecord<byte[], byte[]> last = order(out, "last" + partition, 1);
                            awaitResult(
                                    new ProducerRecord<>(last.topic(), partition, last.key(), last.value()), results);
                        }
                        long before = arena.awaitSize(jvm, out, 0);
                        long began = System.nanoTime();
                        kafka.send(out + "-replies", "c0", "Eve");
                        List<Double> millis = new ArrayList<>();
                        while (arena.awaitSize(jvm, out, before + 1_000) < before + ROWS / CUSTOMERS) {
                            millis.add(awaitResult(order(out, "new" + millis.size(), 1), results));
                        }
                        arena.samples().add("view.large.rewrite", (System.nanoTime() - began) / 1e9);
                        arena.samples().add("view.large.delay", Collections.max(millis));
                    }
                    Map<Boolean, Long> renamed = new HashMap<>();
                    Waits.eventually(() -> {
                        renamed.clear();
                        kafka.scan(
                                out,
                                result ->
                                        renamed.merge("c0 is Eve".equals(Message.text(result.value())), 1L, Long::sum));
                        assertThat(renamed).containsEntry(true, (long) ROWS / CUSTOMERS);
                    });
                }));
    }

    /** The milliseconds until its result has been committed and read. */
    private double awaitResult(ProducerRecord<byte[], byte[]> order, KafkaConsumer<byte[], byte[]> results) {
        results.endOffsets(results.assignment()).forEach(results::seek);
        long began = System.nanoTime();
        arena.kafka().send(order);
        for (boolean found = false; !found; ) {
            Assert.state(System.nanoTime() - began < 300e9, "No result");
            for (ConsumerRecord<byte[], byte[]> result : results.poll(Duration.ofMillis(20))) {
                found |= Arrays.equals(result.key(), order.key());
            }
        }
        return (System.nanoTime() - began) / 1e6;
    }

    private static ProducerRecord<byte[], byte[]> order(String out, String key, int customer) {
        return Message.record(
                out + "-commands",
                key,
                JsonMapper.shared().writeValueAsString(new Orders.Order("c" + customer, "p1", 1, 0)));
    }

    static class Tributary {
        @Bean
        @GlobalJoin(
                from = "${out}-commands",
                table = "${out}-replies",
                mappedKey = "customerId",
                follow = true,
                to = "${out}")
        ValueJoiner<Orders.Order, String, String> withCustomer() {
            return (order, name) -> order.customerId() + " is " + name;
        }
    }
}
