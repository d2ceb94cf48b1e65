package io.tributary.shape;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.function.StreamFunction;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Service;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;

/** A record that is split into many costs in proportion to its size, wherever its elements go. */
@Tag("long")
class LargeRecordTests {

    private static final int ELEMENTS = 1_000;
    private static final String LARGE = IntStream.range(0, ELEMENTS)
            .mapToObj(number ->
                    "{\"id\":\"" + (number == 700 ? "throw" : "e" + number) + "\",\"text\":\"" + "x".repeat(80) + "\"}")
            .collect(Collectors.joining(",", "[", "]"));

    private final Service service = new Service();

    @ParameterizedTest
    @CsvSource({"in,,true", "in,new-key=id,false", "commands,,false"})
    void heldElementsDoNotEachCopyTheirSource(String topic, String setting, boolean letterIsWhole) {
        App app = App.offline(topic.equals("in") ? Splitting.class : Emitting.class)
                .withBean(service);
        try (Driver driver = (setting == null ? app : app.with("tributary.functions.parts." + setting)).drive()) {
            driver.send("app-" + topic, "k", LARGE).await("app-out", ELEMENTS - 1);

            assertThat(bytesIn(driver, "app-step.")).isBetween(LARGE.length(), 15 * LARGE.length());
            assertThat(driver.deadLetters()).extracting(Message::value).containsExactly(letterIsWhole ? LARGE : null);
            driver.run(Duration.ofSeconds(11));
            assertThat(driver.kafkas().getKeyValueStore("step.waiting").approximateNumEntries())
                    .isZero();
        }
    }

    @Test
    void norDoThoseThatComeToASecondStepOneAtATime() {
        try (Driver driver =
                App.offline(Splitting.class, Second.class).withBean(service).drive()) {
            driver.send("app-in", "k", LARGE).await("app-out", ELEMENTS - 1);

            assertThat(bytesIn(driver, "app-second.")).isBetween(LARGE.length(), 15 * LARGE.length());
        }
    }

    @Test
    void whenAllElementsFailOnlyTheFirstLettersHaveTheWholeSource() {
        service.down.set(true);
        try (Driver driver = App.offline(Splitting.class).withBean(service).drive()) {
            List<Message> letters = driver.send("app-in", "k", LARGE).await("app.dead-letters", ELEMENTS);

            assertThat(letters)
                    .filteredOn(letter -> letter.value() != null)
                    .hasSize(8)
                    .allMatch(letter -> letter.value().equals(LARGE));
        }
    }

    @Test
    void theChangesOfAnAggregateDoNotEachCopyTheirSource() {
        try (Driver driver = App.offline(Counting.class).drive()) {
            driver.send("app-in", "k", LARGE);

            assertThat(Message.latest(driver.read("app-out"))).containsValue(String.valueOf(ELEMENTS));
            assertThat(bytesIn(driver, "app-count.changes")).isBetween(LARGE.length(), 15 * LARGE.length());
        }
    }

    @Test
    void aSharedSourceSurvivesARestartAndItsElementIsReplayed() {
        Kafka kafka = Kafka.shared();
        try (App app = App.on(kafka, Splitting.class)
                .withBean(service)
                .with("tributary.errors.max-outage=1h", "tributary.errors.replay=true")) {
            service.down.set(true);
            app.start();
            String large = LARGE.replace("throw", "fine").replace("e500", "once");
            kafka.send(app.topic("in"), "k", large, "tenant", "north");
            eventually(() -> assertThat(app.stats("step").held().sum()).isEqualTo(ELEMENTS));
            app.close();
            service.down.set(false);

            DeadLetters letters = app.with("spring.kafka.streams.state-dir=" + Scratch.directory())
                    .start()
                    .bean(DeadLetters.class);

            kafka.await(app.topic("out"), ELEMENTS - 1);
            assertThat(kafka.await(app.deadLetters(), 1))
                    .extracting(Message::value, letter -> letter.header("tenant"))
                    .containsExactly(tuple(large, "north"));
            assertThat(letters.replay(DeadLetterQuery.all())).isOne();
            assertThat(kafka.await(app.topic("out"), ELEMENTS))
                    .extracting(Message::value)
                    .doesNotHaveDuplicates()
                    .endsWith("once");
        }
    }

    private static int bytesIn(Driver driver, String prefix) {
        return driver.kafkas().producedTopicNames().stream()
                .filter(topic -> topic.startsWith(prefix))
                .flatMap(topic -> driver.records(topic).stream())
                .mapToInt(record -> record.value() == null ? 0 : record.value().length)
                .sum();
    }

    static class Calling {
        @Bean
        @StreamFunction(after = "parts", concurrency = 8, to = "${app}-out")
        Function<Part, String> step(Service service) {
            return part -> service.call(part.id());
        }
    }

    static class Splitting extends Calling {
        @Bean
        @StreamFunction(from = "${app}-in", flatten = true)
        UnaryOperator<List<Part>> parts() {
            return list -> list;
        }
    }

    static class Second {
        @Bean
        @StreamFunction(after = "step", concurrency = 8)
        Consumer<String> second() {
            return text -> {};
        }
    }

    static class Emitting extends Calling {
        @Bean
        @CommandHandler(from = "${app}-commands")
        CommandFunction<String, List<Part>, Part, String> parts() {
            return (key, list, context) -> {
                list.forEach(part -> context.emit(part.id(), part));
                return "ok";
            };
        }
    }

    static class Counting {
        @Bean
        @StreamFunction(from = "${app}-in", flatten = true, newKey = "id")
        UnaryOperator<List<Part>> parts() {
            return list -> list;
        }

        @Bean
        @TableAggregate(after = "parts", groupBy = "text")
        TableAggregator<String, Part, Long> count() {
            return TableAggregators.count();
        }

        @Bean
        @StreamFunction(after = "count", to = "${app}-out")
        Function<Long, String> shown() {
            return String::valueOf;
        }
    }

    record Part(String id, String text) {}
}
