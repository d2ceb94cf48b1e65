package io.tributary.deploy;

import static io.tributary.shape.Beans.row;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.shape.Beans;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Members that are static, that use Kafka's streams protocol, or that are no Streams at all. */
@Tag("faults")
class MembersBrokerTests {

    private static final String COPY = "copy from=${app}-in to=${app}-out";
    private static final String ADDED = "large from=${app}-added to=${app}-other";

    private final Kafka kafka = Kafka.shared();
    private final String id = Kafka.unique("members");

    @Test
    void staticMembersAllWorkAfterARollAndAnOldPlanCannotDisplaceThem() {
        try (App first = pod(0, COPY).start().awaitRunning();
                App second = pod(1, COPY).start().awaitRunning();
                App newSecond = pod(1, COPY, ADDED);
                App newFirst = pod(0, COPY, ADDED);
                App late = pod(2, COPY)) {
            second.close();
            newSecond.start().awaitCondition(StreamsStatus.Condition.STANDBY);
            send(10);
            kafka.await(id + "-out", 10); // long before the session of the second has ended
            first.close();
            newFirst.start();
            for (App pod : List.of(newFirst, newSecond)) {
                pod.awaitCondition(StreamsStatus.Condition.RUNNING);
                eventually(() -> assertThat(pod.factory().getKafkaStreams().metadataForLocalThreads())
                        .anyMatch(thread -> !thread.activeTasks().isEmpty()));
            }

            late.start();
            Waits.steadily(
                    Duration.ofSeconds(3),
                    () -> assertThat(Stream.of(newFirst, newSecond, late)
                                    .map(pod -> pod.bean(StreamsStatus.class).isStandingBy()))
                            .containsExactly(false, false, true));
            send(10);
            kafka.await(id + "-out", 20);
        }
    }

    @Test
    void aPlainConsumerInTheGroupIsNamedAndTakesReadinessDown() throws Exception {
        kafka.create(1, id + "-in");
        Map<String, Object> config =
                Map.of("bootstrap.servers", kafka.address(), "group.id", id, "client.id", "report-job");
        try (App app = app(COPY).complete().with("management.endpoint.health.show-details=always")) {
            try (KafkaConsumer<byte[], byte[]> plain =
                    new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
                plain.subscribe(List.of(id + "-in"));
                Waits.patiently()
                        .until(() -> plain.poll(Duration.ofMillis(50)).isEmpty()
                                && !plain.assignment().isEmpty());
                app.start();
                assertThat(app.probes()).containsExactly(200, 503);
                assertThat(app.get("/actuator/health").body())
                        .contains("group-in-use", "the consumer 'report-job' at /127.0.0.1");
            }
            send(2);
            kafka.await(id + "-out", 2);
            eventually(() -> assertThat(app.probes()).containsExactly(200, 200));
        }
    }

    @Test
    void theStreamsProtocolRunsOnePlanAndRefusesAChange() {
        String moved = COPY + " pipeline=apart";
        try (App old = app(COPY).streams("group.protocol=streams").start();
                App next = app(moved);
                App again = app(COPY)) {
            send(5);
            kafka.await(id + "-out", 5);
            assertThat(app(moved).streams("group.protocol=streams").failure())
                    .contains("group.protocol=streams does not allow", "Remove");
            next.start().awaitCondition(StreamsStatus.Condition.STANDBY);
            old.close();
            send(5);
            kafka.await(id + "-out", 10);
            next.close();
            again.start();
            send(5);
            kafka.await(id + "-out", 15);
        }
    }

    @Test
    void aWorkerWithNoWebServerLivesThroughAStandbyAndARestartAndFailsWhenStreamsDies() {
        try (Broker broker = new Broker().start();
                Kafka own = new Kafka(broker.address());
                App old = Beans.placing(App.on(own, "worker", Beans.class), COPY)
                        .start()
                        .awaitRunning();
                Jvm worker = new Jvm(
                        "worker",
                        Rollout.CURRENT,
                        List.of("-Xmx256m", "-XX:TieredStopAtLevel=1"),
                        RolledApp.class.getName(),
                        Stream.of(
                                        "spring.application.name=worker",
                                        "spring.main.web-application-type=none",
                                        "logging.level.io.tributary=info",
                                        "logging.level.root=info",
                                        "spring.kafka.bootstrap-servers=" + broker.address(),
                                        "spring.kafka.streams.state-dir=" + Scratch.directory(),
                                        "tributary.create-topics=all",
                                        "tributary.aggregates.count.enabled=false")
                                .map(setting -> "--" + setting)
                                .toList())) {
            worker.awaitOutput("Started RolledApp");
            assertThat(worker.output()).contains("Standing by");
            Waits.steadily(
                    Duration.ofSeconds(3),
                    () -> assertThat(worker.process().isAlive()).isTrue());
            old.close();
            own.send("in", "k", "1");
            own.await("out", 1);

            own.delete("table");
            own.create(2, "table");
            worker.awaitOutput("Restarting Streams");
            worker.awaitOutput("Rebuilding the table");
            own.send("in", "k", "2");
            own.await("out", 2);

            own.delete("added");
            eventually(() -> assertThat(worker.process().isAlive()).isFalse());
            assertThat(worker.process().exitValue()).isOne();
        }
    }

    private void send(int count) {
        kafka.sendAll(
                IntStream.range(0, count).mapToObj(index -> Message.record(id + "-in", "k" + index, row("a", 1))));
    }

    private App pod(int number, String... steps) {
        return app(steps).streams("group.instance.id=pod-" + number, "session.timeout.ms=280000");
    }

    private App app(String... steps) {
        return Beans.placing(App.on(kafka, id, Beans.class), steps);
    }
}
