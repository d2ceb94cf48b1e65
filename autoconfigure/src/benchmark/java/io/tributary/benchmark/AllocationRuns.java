package io.tributary.benchmark;

import static io.tributary.benchmark.Arena.Entry.ours;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.command.CommandHeaders;
import io.tributary.testing.Message;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * Fails if a record allocates a fifth more than is noted here. The contenders run without the optimizing compiler, which removes
 * other allocations from one run to the next.
 */
record AllocationRuns(Arena arena) {

    static final String PREFIX = "allocation.";

    private static final int RECORDS = 150_000;
    private static final Map<String, Integer> BYTES = Map.of("joins", 8_200, "debezium", 13_200, "commands", 10_200);

    void run() {
        UnaryOperator<String> snakeCase = RowShapes.snakeCase();
        check(
                "joins",
                JoinContenders.Tributary.class,
                List.of("in=few-orders"),
                () -> {
                    Orders.fillCustomers(arena, "customers", Orders.CUSTOMERS);
                    Orders.fillProducts(arena);
                    arena.fill("few-orders", RECORDS, number -> RowShapes.wide(number, snakeCase));
                },
                out -> {});
        check(
                "debezium",
                ShapeRuns.Tributary.class,
                List.of("in=few-captured", "tributary.topics.few-captured.format=debezium"),
                () -> arena.fill("few-captured", RECORDS, number -> RowShapes.captured(number, snakeCase)),
                out -> {});
        check(
                "commands",
                Echo.class,
                List.of("tributary.responses.allowed-topics=${out}"),
                () -> {},
                out -> arena.kafka()
                        .sendAll(IntStream.range(0, RECORDS)
                                .mapToObj(number -> Message.record(
                                        out + "-commands",
                                        "k" + number,
                                        "call",
                                        KafkaHeaders.REPLY_TOPIC,
                                        out,
                                        CommandHeaders.COMMAND_ID,
                                        "id" + number))));
    }

    private void check(String work, Class<?> beans, List<String> settings, Runnable prepare, Consumer<String> feed) {
        arena.rounds(List.of(ours(PREFIX + work, beans, settings.toArray(String[]::new))), prepare, entry -> {
            arena.with(entry, (jvm, out) -> {
                feed.accept(out);
                arena.rate(jvm, out, RECORDS / 5, RECORDS);
            });
            assertThat(Samples.percentile(arena.samples().of(entry.name() + ".allocated"), 50))
                    .as("bytes allocated for each record of %s; if more is intended, note it in AllocationRuns", work)
                    .isLessThan(1.2 * BYTES.get(work));
        });
    }

    static class Echo {
        @Bean
        @CommandHandler(from = "${out}-commands")
        CommandFunction<String, String, Void, String> echo() {
            return (key, command, context) -> command;
        }
    }
}
