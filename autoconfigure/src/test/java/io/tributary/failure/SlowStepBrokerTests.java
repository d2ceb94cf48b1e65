package io.tributary.failure;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.tributary.command.Desk;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import io.tributary.testing.BothGuarantees;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Service;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;

@Tag("faults")
class SlowStepBrokerTests {

    private final Kafka kafka = Kafka.shared();
    private final Service service = new Service();

    @BothGuarantees
    void aStepThatTurnsSlowLosesOneBatchAtMostAndThenMakesSteadyProgress(String guarantee) {
        try (App app = step().guarantee(guarantee)
                .streams(
                        "transaction.timeout.ms=3000",
                        "commit.interval.ms=100",
                        "max.poll.interval.ms=4000",
                        "session.timeout.ms=4000")
                .start()) {
            // With no pause between them, some quick records are lost with the slow batch, and are read again before
            // it.
            kafka.sendAll(Stream.concat(records(app, 3_000, "quick"), records(app, 45, "take 150")));

            eventually(() -> assertThat(kafka.committed(app.id()).values())
                    .extracting(OffsetAndMetadata::offset)
                    .containsExactly(3_045L));
            assertThat(service.count("take 150 0"))
                    .as("times that the slow records were begun")
                    .isLessThanOrEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4})
    void aStopTakesNoNewRecordsAndRepeatsNoCall(int concurrency) {
        try (App app = step().step("concurrency=" + concurrency)) {
            app.start();
            send(app, 2_000, "take 200");
            eventually(() -> assertThat(service.calls).hasSizeGreaterThan(8));
            app.close();
            int begun = service.calls.size();
            assertThat(begun).isLessThan(80);
            assertThat(kafka.read(app.topic("out"))).hasSize(begun);

            app.with("spring.kafka.streams.state-dir=" + Scratch.directory()).start();
            eventually(() -> assertThat(service.calls).hasSizeGreaterThan(begun + 4));
            app.close();

            assertThat(service.calls).doesNotHaveDuplicates();
            assertThat(kafka.read(app.topic("out")))
                    .extracting(Message::value)
                    .containsExactlyInAnyOrderElementsOf(service.calls);
        }
    }

    @Test
    void aRecordThatOutlastsEveryTransactionIsADeadLetter() {
        try (App app = step().guarantee("exactly_once_v2")
                .streams("transaction.timeout.ms=2000", "commit.interval.ms=1500")
                .start()) {
            kafka.sendAll(
                    Stream.of("before", "take 4500", "after").map(text -> Message.record(app.topic("in"), "k", text)));

            eventually(() -> assertThat(kafka.read(app.topic("out")))
                    .extracting(Message::value)
                    .contains("after"));

            assertThat(Stream.concat(kafka.read(app.topic("out")).stream(), kafka.read(app.deadLetters()).stream()))
                    .extracting(Message::value)
                    .containsExactlyInAnyOrder("before", "take 4500", "after");
            assertThat(service.count("take")).isLessThanOrEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aStuckCallIsLoggedAndFailsLivenessUntilItEnds(int concurrency) throws Exception {
        try (Logs logs = new Logs("io.tributary");
                App app = step().complete()
                        .step("concurrency=" + concurrency)
                        .with("tributary.health.stall-limit=4s")
                        .start()) {
            eventually(() -> assertThat(app.probes()).containsExactly(200, 200));
            kafka.send(app.topic("in"), "k", "block");

            eventually(() -> assertThat(app.probes()).containsExactly(503, 503));
            assertThat(logs.containing("Step 'step' on " + app.topic("in") + "-0@0 has been stuck"))
                    .singleElement()
                    .asString()
                    .contains("Service.call");

            service.letGo.countDown();
            eventually(() -> assertThat(app.probes()).containsExactly(200, 200));
        }
    }

    @Test
    void anOutagePausesItsSourceShowsInHealthAndSurvivesARestartBesideAHandler() throws Exception {
        try (App app = step().adding(Desk.class)
                .complete()
                .step("concurrency=8", "max-outage=10m")
                .with("management.endpoint.health.show-details=always")) {
            service.down.set(true);
            app.start();
            send(app, 8_000, "v");
            eventually(() -> assertThat(app.stats("step").held().sum()).isGreaterThanOrEqualTo(2_000));

            assertThat(Desk.answer(Desk.client(app, app).send("k", new Desk.Ask("hello"))))
                    .isEqualTo("hello");
            Waits.steadily(
                    Duration.ofSeconds(1),
                    () -> assertThat(app.stats("step").held().sum()).isLessThanOrEqualTo(3_000));
            assertThat(app.probes()).containsExactly(200, 200);
            assertThat(app.get("/actuator/health").body()).contains("\"outages\":{\"step\":{");
            assertThat(app.bean(MeterRegistry.class)
                            .get("tributary.step.outage")
                            .tag("step", "step")
                            .timeGauge()
                            .value())
                    .isPositive();
            app.close();
            service.down.set(false);
            app.start();

            assertThat(kafka.await(app.topic("out"), 8_000).stream()
                            .collect(Collectors.groupingBy(
                                    Message::key,
                                    Collectors.mapping(
                                            result -> Integer.valueOf(
                                                    result.value().substring(2)),
                                            Collectors.toList()))))
                    .allSatisfy((key, numbers) -> assertThat(numbers).isSorted().doesNotHaveDuplicates());
            assertThat(kafka.read(app.deadLetters())).isEmpty();
        }
    }

    @Test
    void aParkedRecordThatStopsALaterStepComesOutAfterTheRestart() {
        try (App app = App.on(kafka, Parked.class)
                .withBean(service)
                .guarantee("at_least_once")
                .streams("commit.interval.ms=100", "session.timeout.ms=3000")
                .with("tributary.errors.on-failure=stop")
                .start()) {
            kafka.send(app.topic("in"), "k", "once");
            eventually(() -> assertThat(kafka.committed(app.id())).isNotEmpty());
            kafka.send(app.topic("rows"), "k", "row");
            eventually(() -> assertThat(app.state()).isEqualTo(KafkaStreams.State.ERROR));
            app.close();

            app.start();

            assertThat(kafka.await(app.topic("out"), 1))
                    .extracting(Message::value)
                    .containsExactly("once");
        }
    }

    private App step() {
        return App.on(kafka, Service.Step.class).withBean(service).with("tributary.topics.${app}-in.partitions=1");
    }

    private void send(App app, int count, String text) {
        kafka.sendAll(records(app, count, text));
    }

    private static Stream<ProducerRecord<byte[], byte[]>> records(App app, int count, String text) {
        return IntStream.range(0, count)
                .mapToObj(number -> Message.record(app.topic("in"), "k" + number % 100, text + " " + number));
    }

    static class Parked {
        @Bean
        @GlobalJoin(from = "${app}-in", table = "${app}-rows", waitFor = "1h")
        ValueJoiner<String, String, String> join() {
            return (text, row) -> text;
        }

        @Bean
        @StreamFunction(after = "join", to = "${app}-out")
        Function<String, String> step(Service service) {
            return service::call;
        }
    }
}
