package io.tributary.deadletter;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.format.Pinned;
import io.tributary.function.StreamFunction;
import io.tributary.runtime.internal.StepStats;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Service;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;

/** A replay can meet a plan that has other names than the one that asked for it. */
class RenamedStepTests {

    private static final DeadLetterQuery ALL = DeadLetterQuery.all();

    private final Service service = new Service();

    @Test
    void eachLetterIsAResultOrStillOpenWhileOldAndNewNamesRunSideBySide() {
        Kafka kafka = Kafka.shared();
        String id = Kafka.unique("renamed");
        kafka.create(4, id + "-in");
        try (App old = App.on(kafka, id, Service.Step.class)
                        .withBean(service)
                        .with("tributary.errors.replay=true")
                        .start();
                App renamed = App.on(kafka, id, Renamed.class).withBean(service).with("tributary.errors.replay=true")) {
            kafka.sendAll(IntStream.range(0, 20)
                    .mapToObj(number -> new ProducerRecord<>(
                            id + "-in",
                            number % 4,
                            Message.bytes("k" + number),
                            Message.bytes("once " + number + "."))));
            DeadLetters letters = old.bean(DeadLetters.class);
            eventually(() -> assertThat(letters.find(ALL)).hasSize(20));
            renamed.start();
            eventually(() -> assertThat(Stream.of(old, renamed))
                    .allMatch(app -> app.state() == KafkaStreams.State.RUNNING
                            && app.factory()
                                            .getKafkaStreams()
                                            .metadataForLocalThreads()
                                            .iterator()
                                            .next()
                                            .activeTasks()
                                            .size()
                                    == 2));

            assertThat(letters.replay(ALL, ReplayOptions.defaults()))
                    .isEqualTo(new ReplayReport(
                            20,
                            10,
                            Map.of(
                                    "on the instance that reads its partition, there is no step 'step' to replay into",
                                    10)));

            List<String> results =
                    kafka.await(id + "-out", 10).stream().map(Message::key).toList();
            assertThat(letters.find(ALL))
                    .hasSize(10)
                    .extracting(DeadLetter::keyText)
                    .doesNotContainAnyElementsOf(results);
            assertThat(letters.discard(ALL.limit(1)))
                    .as("a refused request no longer waits")
                    .isOne();

            renamed.close();
            assertThat(letters.replay(ALL)).isEqualTo(9);
            kafka.await(id + "-out", 19);
        }
    }

    @ParameterizedTest
    @CsvSource({"other,0,1", "checked,1,0"})
    void aReplayThatIsOnItsWayFindsItsStepByStateNameOrIsALetterAgain(String stateName, int results, int letters) {
        try (Driver driver = App.offline(Rechecked.class)
                .with("tributary.functions.rechecked.state-name=" + stateName)
                .drive()) {
            driver.send(
                    "app-" + stateName + ".input-repartition",
                    new TestRecord<>(Pinned.SECOND.bytes("moved2.key"), Pinned.SECOND.bytes("moved2.value")));

            driver.await(results > 0 ? "out" : "app.dead-letters", 1);

            assertThat(driver.app().stats("rechecked").events().get(StepStats.Event.OUT))
                    .isEqualTo(results);
            assertThat(driver.app().stats("rechecked").deadLetters().get(DeadLetterReason.STEP_FAILED))
                    .isEqualTo(letters);
        }
    }

    static class Renamed {
        @Bean
        @StreamFunction(from = "${app}-in", to = "${app}-out")
        Function<String, String> renamed(Service service) {
            return service::call;
        }
    }

    /** The pinned record is the replay of a letter of the step "checked". */
    static class Rechecked {
        @Bean
        @StreamFunction(from = "app-lists", flatten = true, newKey = "name")
        Function<List<Item>, List<Item>> items() {
            return list -> list;
        }

        @Bean
        @StreamFunction(after = "items", concurrency = 2, to = "out")
        UnaryOperator<Item> rechecked() {
            return item -> item;
        }
    }

    record Item(String name, int amount) {}
}
