package io.tributary.failure;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.aggregate.Emit;
import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.function.StreamFunction;
import io.tributary.internal.MemoryBudget;
import io.tributary.runtime.internal.StepStats;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Service;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;

/** One step, key or record that has much to do leaves the others their part of the thread and of the heap. */
@Tag("faults")
class FairnessBrokerTests {

    private final Kafka kafka = Kafka.shared();
    private final Service service = new Service();

    @Test
    void heldRecordsThatDrainSlowlyShareTheThreadWithEachOtherAndWithAnotherTopic() {
        try (App app =
                App.on(kafka, Service.Step.class, Quick.class).withBean(service).step("max-outage=10m")) {
            service.down.set(true);
            app.start();
            kafka.sendAll(IntStream.range(0, 400)
                    .mapToObj(number -> new ProducerRecord<>(
                            app.topic("in"),
                            number % 2,
                            Message.bytes("k" + number),
                            Message.bytes("take 300 " + number % 2))));
            eventually(() -> assertThat(app.stats("step").held().sum()).isEqualTo(400));
            service.down.set(false);
            eventually(() -> assertThat(app.stats("step").held().sum()).isLessThan(400));

            send(app.topic("quick"), 20_000, number -> "k" + number, "v");

            eventually(() -> assertThat(app.stats("quick").events().get(StepStats.Event.OUT))
                    .isEqualTo(20_000));
            eventually(() -> assertThat(kafka.read(app.topic("out")))
                    .extracting(Message::value)
                    .contains("take 300 0", "take 300 1"));
            assertThat(app.stats("step").held().sum())
                    .as("neither task has waited for the other to finish")
                    .isGreaterThan(250);
        }
    }

    @Test
    void aHotKeyLeavesTheOthersTheirCallsUpToMaxWaitingAndIsNamedInHealth() throws Exception {
        try (App app = App.on(kafka, Service.Step.class)
                .withBean(service)
                .complete()
                .step("concurrency=64", "max-waiting=9000")
                .with("tributary.topics.${app}-in.partitions=1", "management.endpoint.health.show-details=always")
                .start()) {
            String padding = " " + "x".repeat(2_000);
            kafka.sendAll(IntStream.range(0, 12_000)
                    .mapToObj(number -> number % 2 == 0
                            ? Message.record(app.topic("in"), "hot\n", "block " + number + padding)
                            : Message.record(app.topic("in"), "k" + number, "cold")));

            kafka.await(app.topic("out"), 6_000);
            assertThat(app.get("/actuator/health").body())
                    .contains("\"hotKeys\":{\"step\":{", "\"held\":6000", "\"key\":\"hot\\\\u000a\"");

            send(app.topic("in"), 8_000, number -> "hot\n", "later");
            eventually(() -> assertThat(app.stats("step").held().sum()).isGreaterThanOrEqualTo(9_000));
            Waits.steadily(
                    Duration.ofSeconds(1),
                    () -> assertThat(app.stats("step").held().sum()).isLessThanOrEqualTo(10_000));

            app.step("max-waiting=100000").with("spring.kafka.streams.state-dir=" + Scratch.directory());
            service.letGo.countDown();
            app.close();
            app.start();
            eventually(() -> assertThat(app.stats("step").held().sum()).isPositive());
            assertThat(kafka.await(app.topic("out"), 20_000))
                    .filteredOn(result -> result.value().startsWith("block"))
                    .extracting(Message::value)
                    .isEqualTo(IntStream.range(0, 6_000)
                            .mapToObj(number -> "block " + 2 * number + padding)
                            .toList());
            eventually(() -> assertThat(app.get("/actuator/health").body()).doesNotContain("hotKeys"));
        }
    }

    @Test
    void allPartitionsTogetherHoldNoMoreThanTheInstancesBudgetAndAnotherTopicGoesOn() {
        MemoryBudget budget = new MemoryBudget(1 << 20);
        try (App app = App.on(kafka, Service.Step.class, Quick.class)
                .withBean(service)
                .withBean(budget)
                .step("max-outage=10m")
                .with("tributary.topics.${app}-in.partitions=10")) {
            service.down.set(true);
            app.start();
            send(app.topic("in"), 15_000, number -> "k" + number, "v");
            eventually(() -> assertThat(app.stats("step").held().sum()).isPositive());
            send(app.topic("quick"), 5_000, number -> "k" + number, "v");

            eventually(() -> assertThat(app.stats("quick").events().get(StepStats.Event.OUT))
                    .isEqualTo(5_000));
            Waits.steadily(
                    Duration.ofSeconds(1),
                    () -> assertThat(app.stats("step").held().sum()).isLessThan(10_000));

            service.down.set(false);
            kafka.await(app.topic("out"), 15_000);
        }
        MemoryBudget.Share all = budget.newShare();
        all.add((1 << 19) - 1);
        assertThat(all.isFull()).as("everything has been given back").isFalse();
    }

    @Test
    void aHotKeyThatUsesUpTheStepsMemoryPausesOnlyItsOwnPartition() {
        try (App app = App.on(kafka, Service.Step.class)
                .withBean(service)
                .withBean(new MemoryBudget(32 << 20))
                .step("concurrency=4")
                .start()) {
            kafka.sendAll(IntStream.range(0, 80_000)
                    .mapToObj(number ->
                            new ProducerRecord<>(app.topic("in"), 0, Message.bytes("hot"), Message.bytes("block"))));
            eventually(() -> assertThat(app.stats("step").held().sum()).isGreaterThan(10_000));

            kafka.sendAll(IntStream.range(0, 2_000)
                    .mapToObj(number -> new ProducerRecord<>(
                            app.topic("in"), 1, Message.bytes("k" + number), Message.bytes("cold"))));

            eventually(() -> assertThat(service.count("cold")).isEqualTo(2_000));
            assertThat(app.stats("step").held().sum()).isLessThan(70_000);
            service.letGo.countDown();
        }
    }

    @Test
    void aStoreThatIsLeftFromAnEarlierPlanTakesNoNewRecord() {
        try (App app = App.on(kafka, Service.Step.class).withBean(service).step("concurrency=2")) {
            app.start().awaitRunning().close();
            app.step("concurrency=0", "retry.max-retries=1").start();

            kafka.send(app.topic("in"), "k", "once");

            kafka.await(app.topic("out"), 1);
            assertThat(kafka.read(app.id() + "-step.waiting-changelog")).isEmpty();
        }
    }

    @Test
    void slowCallsForSomeTotalsMakeNoDeadLettersOfOthers() {
        try (App app = shortTransactions(Totals.class).start()) {
            for (String group : List.of("take 2750 a", "take 2750 b", "c", "d")) {
                kafka.send(app.topic("in"), group, group);
                eventually(() -> assertThat(Stream.concat(
                                kafka.read(app.topic("out")).stream(), kafka.read(app.deadLetters()).stream()))
                        .extracting(Message::key)
                        .contains(group));
            }

            assertThat(kafka.read(app.topic("out"))).extracting(Message::key).contains("c", "d");
        }
    }

    @ParameterizedTest
    @CsvSource({"0s,0,1", "1m,30,0"})
    void elementsThatTogetherOutlastATransactionAreHeldOrElseOneDeadLetter(String maxOutage, int results, int letters) {
        try (App app = shortTransactions(Elements.class)
                .step("max-outage=" + maxOutage)
                .start()) {
            kafka.send(app.topic("in"), "k", "30");
            kafka.send(app.topic("in"), "k", "1");

            kafka.await(app.topic("out"), results + 1);
            assertThat(kafka.read(app.deadLetters()))
                    .hasSize(letters)
                    .allMatch(letter -> letter.value().equals("30"));
        }
    }

    private App shortTransactions(Class<?> steps) {
        return App.on(kafka, steps)
                .withBean(service)
                .with("tributary.topics.${app}-in.partitions=1")
                .guarantee("exactly_once_v2")
                .streams("transaction.timeout.ms=3000", "commit.interval.ms=100");
    }

    private void send(String topic, int count, IntFunction<String> keys, String value) {
        kafka.sendAll(IntStream.range(0, count).mapToObj(number -> Message.record(topic, keys.apply(number), value)));
    }

    static class Quick {
        @Bean
        @StreamFunction(from = "${app}-quick")
        Consumer<String> quick() {
            return text -> {};
        }
    }

    static class Totals {
        @Bean
        KeyValueMapper<String, String, String> itself() {
            return (key, row) -> row;
        }

        @Bean
        @TableAggregate(from = "${app}-in", groupMapper = "itself", emit = Emit.LATEST, interval = "100ms")
        TableAggregator<String, String, Long> count() {
            return TableAggregators.count();
        }

        @Bean
        @StreamFunction(after = "count", to = "${app}-out")
        BiFunction<String, Long, String> step(Service service) {
            return (group, count) -> service.call(group);
        }
    }

    static class Elements {
        @Bean
        @StreamFunction(from = "${app}-in", flatten = true)
        Function<String, List<String>> repeated() {
            return count -> Collections.nCopies(Integer.parseInt(count), "take 150");
        }

        @Bean
        @StreamFunction(after = "repeated", to = "${app}-out")
        Function<String, String> step(Service service) {
            return service::call;
        }
    }
}
