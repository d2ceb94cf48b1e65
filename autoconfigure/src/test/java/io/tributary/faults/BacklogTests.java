package io.tributary.faults;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.StreamFunction;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Waits;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.SingletonSupplier;

@Tag("faults")
class BacklogTests {

    private static final int RECORDS = 1_000_000;

    @Test
    void aMillionRecordsBeforeAConcurrentStepFitASmallHeap() {
        Kafka kafka = Kafka.shared();
        kafka.create(2, "backlog", "worked");
        String padding = "x".repeat(400);
        kafka.sendAll(IntStream.range(0, RECORDS)
                .mapToObj(number -> Message.record("backlog", "k" + number % 10_000, padding)));

        try (Jvm jvm = new Jvm(
                "backlog",
                System.getProperty("java.class.path"),
                List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"),
                Worker.class.getName(),
                List.of(
                        "--spring.application.name=backlog",
                        "--spring.main.web-application-type=none",
                        "--spring.kafka.bootstrap-servers=" + kafka.address(),
                        "--spring.kafka.streams.state-dir=" + Scratch.directory()))) {
            Waits.patiently()
                    .atMost(Duration.ofMinutes(4))
                    .pollInterval(Duration.ofSeconds(1))
                    .failFast(() -> !jvm.process().isAlive())
                    .until(() -> kafka
                                    .cluster()
                                    .await(kafka.cluster()
                                            .admin()
                                            .listConsumerGroupOffsets("backlog")
                                            .partitionsToOffsetAndMetadata())
                                    .values()
                                    .stream()
                                    .mapToLong(OffsetAndMetadata::offset)
                                    .sum()
                            == RECORDS);
            eventually(() -> assertThat(kafka.read("worked").size()).isEqualTo(RECORDS));
        }
        assertThat(kafka.read("worked").stream()
                        .mapToInt(result -> Integer.parseInt(result.value()))
                        .max()
                        .orElseThrow())
                .as("the most threads at once")
                .isLessThan(200 + 60);
    }

    /** For its first ten seconds it is far slower than its source can be read. It answers with the peak number of threads. */
    @EnableAutoConfiguration
    static class Worker {
        public static void main(String[] arguments) {
            SpringApplication.run(Worker.class, arguments);
        }

        @Bean
        @StreamFunction(from = "backlog", concurrency = 200, to = "worked")
        Function<String, String> work() {
            Supplier<Deadline> slow = SingletonSupplier.of(() -> Deadline.after(Duration.ofSeconds(10)));
            return text -> {
                LockSupport.parkNanos(slow.get().hasPassed() ? 0 : 500_000_000);
                return String.valueOf(ManagementFactory.getThreadMXBean().getPeakThreadCount());
            };
        }
    }
}
