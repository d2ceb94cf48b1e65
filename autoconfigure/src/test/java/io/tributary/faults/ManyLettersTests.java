package io.tributary.faults;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterCause;
import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.function.StreamFunction;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

@Tag("faults")
class ManyLettersTests {
    private static final int LETTERS = 1_000_000;

    @Test
    void aMillionLettersAreSummarisedAndPagedInASmallHeap() {
        Kafka kafka = Kafka.shared();
        kafka.create(2, "many.dead-letters");
        kafka.sendAll(IntStream.range(0, LETTERS)
                .mapToObj(number -> Message.record(
                        "many.dead-letters",
                        "k" + number,
                        "x".repeat(200),
                        DeadLetterHeaders.STEP,
                        "step",
                        DeadLetterHeaders.REASON,
                        number % 4 == 0 ? "miss" : "step-failed")));

        try (Jvm jvm = new Jvm(
                "letters",
                System.getProperty("java.class.path"),
                List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"),
                Reader.class.getName(),
                List.of(
                        "--spring.application.name=many",
                        "--spring.main.web-application-type=none",
                        "--tributary.create-topics=all",
                        "--spring.kafka.bootstrap-servers=" + kafka.address(),
                        "--spring.kafka.streams.state-dir=" + Scratch.directory()))) {
            jvm.awaitOutput("Counted [750000, 250000], found k777777, and paged through " + LETTERS);
        }
    }

    @EnableAutoConfiguration
    static class Reader {
        public static void main(String[] arguments) {
            DeadLetters letters = SpringApplication.run(Reader.class, arguments).getBean(DeadLetters.class);
            List<DeadLetter> all = letters.find(DeadLetterQuery.all());
            long paged = IntStream.iterate(0, from -> from < LETTERS, from -> from + 100_000)
                    .map(from -> all.get(from + 99_999).step().equals("step") ? 100_000 : 0)
                    .sum();
            System.out.println("Counted "
                    + letters.summarize(DeadLetterQuery.all()).stream()
                            .map(DeadLetterCause::count)
                            .toList() + ", found "
                    + letters.find(DeadLetterQuery.all().key("k777777")).get(0).keyText() + ", and paged through "
                    + paged);
        }

        @Bean
        @StreamFunction(from = "many-in", to = "many-out")
        UnaryOperator<String> step() {
            return value -> value;
        }
    }
}
