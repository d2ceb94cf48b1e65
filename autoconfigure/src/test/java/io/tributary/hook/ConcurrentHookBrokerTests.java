package io.tributary.hook;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConcurrentHookBrokerTests {

    private final Kafka kafka = Kafka.shared();

    @Test
    void aPrototypeIsNeverSharedAndIsCleanedUpAfterItsCallsAsTasksMove() {
        Books books = new Books();
        try (App app = App.on(kafka, Books.Beans.class)
                .withBean(books)
                .with("tributary.functions.per-task.concurrency=6")
                .start()) {
            for (int round = 0; round < 3; round++) {
                int first = round * 3_000;
                kafka.sendAll(IntStream.range(first, first + 3_000)
                        .mapToObj(number -> Message.record(app.topic("in"), "k" + number % 50, "" + number)));
                if (round == 0) {
                    app.factory().getKafkaStreams().addStreamThread();
                }
                if (round == 1) {
                    app.awaitRunning().factory().getKafkaStreams().removeStreamThread();
                }
            }

            assertThat(kafka.await(app.topic("out"), 9_000).stream()
                            .collect(Collectors.groupingBy(
                                    Message::key,
                                    Collectors.mapping(
                                            result -> Integer.valueOf(result.value()), Collectors.toList()))))
                    .allSatisfy((key, numbers) -> assertThat(numbers).isSorted().doesNotHaveDuplicates());
            assertThat(books.count("setup perTask")).isGreaterThan(books.count("setup lastPerTask"));
        }
        books.assertBalanced();
    }
}
