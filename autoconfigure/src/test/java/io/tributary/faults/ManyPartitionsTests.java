package io.tributary.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.StreamFunction;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

@Tag("faults")
class ManyPartitionsTests {

    private static final int RECORDS = 300_000;

    @ParameterizedTest
    @CsvSource({"0,300000", "8,80000"})
    void aSlowSinkOnTwoHundredPartitionsFitsASmallHeap(int concurrency, int awaited) {
        Kafka kafka = Kafka.shared();
        if (!kafka.topics().contains("wide")) {
            kafka.create(200, "wide");
            String padding = "x".repeat(2_000);
            kafka.sendAll(IntStream.range(0, RECORDS)
                    .mapToObj(number -> Message.record("wide", "k" + number, padding, "h", "v")));
        }
        try (Jvm jvm = new Jvm(
                "wide",
                System.getProperty("java.class.path"),
                List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"),
                Worker.class.getName(),
                List.of(
                        "--spring.application.name=wide" + concurrency,
                        "--tributary.functions.sink.concurrency=" + concurrency,
                        "--awaited=" + awaited,
                        "--spring.main.web-application-type=none",
                        "--spring.kafka.bootstrap-servers=" + kafka.address(),
                        "--spring.kafka.streams.state-dir=" + Scratch.directory()))) {
            Waits.patiently()
                    .atMost(Duration.ofMinutes(4))
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() ->
                            jvm.output().contains("Seen all") || !jvm.process().isAlive());

            assertThat(jvm.output()).contains("Seen all").doesNotContain("OutOfMemoryError");
        }
    }

    /** For its first twenty seconds it is far slower than its source can be read. */
    @EnableAutoConfiguration
    static class Worker {
        public static void main(String[] arguments) {
            SpringApplication.run(Worker.class, arguments);
        }

        @Bean
        @StreamFunction(from = "wide")
        BiConsumer<String, String> sink(Environment environment) {
            long pause = 2_000_000L
                    * Math.max(
                            1, environment.getRequiredProperty("tributary.functions.sink.concurrency", Integer.class));
            Supplier<Deadline> slow = SingletonSupplier.of(() -> Deadline.after(Duration.ofSeconds(20)));

            int awaited = environment.getRequiredProperty("awaited", Integer.class);
            BitSet seen = new BitSet();
            return (key, text) -> {
                LockSupport.parkNanos(slow.get().hasPassed() ? 0 : pause);
                synchronized (seen) {
                    seen.set(Integer.parseInt(key.substring(1)));
                    if (seen.cardinality() == awaited) {
                        System.out.println("Seen all");
                    }
                }
            };
        }
    }
}
