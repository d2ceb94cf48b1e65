package io.tributary.deploy;

import static io.tributary.shape.Beans.row;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.tributary.shape.Beans;
import io.tributary.streams.internal.StreamsLifecycle;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.LivenessState;

@Tag("faults")
class DeployBrokerTests {
    private static final String COPY = "copy from=${app}-in to=${app}-out";
    private static final String SUMS = "sums from=${app}-in to=${app}-sums";
    private static final String JOIN = "labelled from=${app}-in to=${app}-out";

    private final Kafka kafka = Kafka.shared();
    private final String id = Kafka.unique("deploy");

    @Test
    void anotherPlanStandsByReadyAndTakesOverWhenTheLastHasLeft() throws Exception {
        try (Logs logs = new Logs(StreamsLifecycle.class.getName());
                App old = app(COPY).start().awaitRunning();
                App next = app(COPY, "large from=${app}-added to=${app}-out")
                        .complete()
                        .with("management.endpoint.health.show-details=always")
                        .start()) {
            kafka.send(id + "-added", "late", row("a", 99));
            send(0, 10);

            kafka.await(id + "-out", 10);
            assertThat(next.probes()).containsExactly(200, 200);
            assertThat(next.get("/actuator/health").body()).contains("\"condition\":\"standby\"");
            assertThat(next.bean(MeterRegistry.class)
                            .get("tributary.standby")
                            .gauge()
                            .value())
                    .isOne();
            assertThat(logs.containing("Standing by")).isNotEmpty();

            old.close();
            send(10, 20);
            kafka.await(id + "-out", 21);
            assertThat(next.bean(MeterRegistry.class)
                            .get("tributary.standby")
                            .gauge()
                            .value())
                    .isZero();
        }
    }

    @Test
    void anInstanceYieldsToAMemberWithNoFingerprint() {
        try (App app = app(COPY).start().awaitRunning()) {
            StreamsBuilder builder = new StreamsBuilder();
            builder.stream(id + "-in", Consumed.with(Serdes.String(), Serdes.String()))
                    .foreach((key, value) -> {});
            Properties config = new Properties();
            config.putAll(Map.of(
                    "application.id",
                    id,
                    "bootstrap.servers",
                    kafka.address(),
                    "state.dir",
                    Scratch.directory().toString(),
                    "session.timeout.ms",
                    "2000",
                    "heartbeat.interval.ms",
                    "300"));
            try (KafkaStreams released = new KafkaStreams(builder.build(), config)) {
                released.start();
                eventually(() -> assertThat(app.bean(StreamsStatus.class).condition())
                        .isEqualTo(StreamsStatus.Condition.STANDBY));
            }
            eventually(() ->
                    assertThat(app.bean(StreamsStatus.class).condition()).isEqualTo(StreamsStatus.Condition.RUNNING));
            send(0, 2);
            kafka.await(id + "-out", 2);
        }
    }

    @Test
    void aLateAggregateIsRefusedAndInAPipelineCountsEveryRow() {
        run(app(COPY), 0, 100, "out", 100);

        assertThat(app(COPY, SUMS).failure()).contains("Aggregate 'sums' is new", "pipeline = \"sums\"");

        try (App app = app(COPY, SUMS + " pipeline=sums").start()) {
            send(100, 105);
            assertThat(kafka.await(app.topic("sums"), 105).get(104).value()).isEqualTo(row("all", 105));
            kafka.await(app.topic("out"), 105);
        }
        assertThat(kafka.topics())
                .contains(id + "-sums.rows-changelog")
                .noneMatch(topic -> topic.startsWith(id + ".sums"));
    }

    @Test
    void aChainTakesItsOffsetsAndStateToAnotherPipelineAndBack() {
        run(app(SUMS), 0, 3, "sums", 3);
        run(app(SUMS + " pipeline=apart"), 3, 5, "sums", 5);
        run(app(SUMS), 5, 6, "sums", 6);

        assertThat(kafka.read(id + "-sums").get(5).value()).isEqualTo(row("all", 6));
    }

    @Test
    void aMovedChainKeepsItsOffsetsIfTheNoteOfThePlanIsLost() {
        run(app(COPY), 0, 2, "out", 2);
        run(app(COPY + " pipeline=apart"), 2, 4, "out", 4);
        kafka.deleteGroups(id + ".tributary_plan");
        kafka.delete(id + ".tributary-plan");

        run(app(COPY + " pipeline=apart"), 4, 5, "out", 5);
    }

    @Test
    void anAggregateThatWouldMissOrKeepRowsIsRefused() {
        run(app(COPY, SUMS), 0, 2, "sums", 2);
        assertThat(app("sums from=${app}-other to=${app}-sums").failure())
                .contains("has counted the rows of '" + id + "-in'");

        run(app(COPY), 2, 4, "out", 4);
        assertThat(app(SUMS).failure()).contains("its totals would miss");
    }

    @Test
    void chainsThatHaveGotUnequallyFarCannotShareAPipeline() {
        String other = "maybe from=${app}-in to=${app}-other";
        try (App app = app(COPY, other + " pipeline=apart").start()) {
            eventually(() ->
                    assertThat(app.bean(StreamsStatus.class).condition()).isEqualTo(StreamsStatus.Condition.RUNNING));

            assertThat(app(COPY, other).failure()).contains("would share its offsets in '" + id + "-in'");
        }
        app(COPY, other).start().close();
    }

    @Test
    void recordsThatAreHeldComeOutWhenTheirStepNoLongerHolds() {
        try (App app = app(JOIN + " wait-for=1h").start()) {
            send(0, 3);
            eventually(() -> assertThat(app.stats("labelled").held().sum()).isEqualTo(3));
        }
        kafka.send(id + "-labels", "a", row("NL", 0));

        run(app(JOIN), 3, 4, "out", 4);
    }

    @Test
    void aRenamedBeanIsRefusedUntilItKeepsOrDropsItsState() {
        run(app(SUMS + " state-name=oldName"), 0, 2, "sums", 2);

        assertThat(app(SUMS).failure())
                .contains("the step 'old-name' has gone", "state-name to old-name", "tributary.dropped-steps");
        run(app(SUMS + " state-name=old-name"), 2, 3, "sums", 3);
        run(app(SUMS + " pipeline=anew").with("tributary.dropped-steps=oldName"), 3, 4, "sums", 7);

        assertThat(kafka.read(id + "-sums"))
                .extracting(total -> total.json().get("amount").asInt())
                .containsExactly(1, 2, 3, 1, 2, 3, 4);
    }

    @Test
    void aRepartitionTopicThatIsInUseCannotBeRemoved() {
        String rekey = "copy from=${app}-in new-key=group";
        try (App app = app(rekey, "saved after=copy concurrency=2").start().awaitRunning()) {
            send(0, 2);
            eventually(() -> assertThat(app.bean(Beans.class).sunk).hasSize(2));

            assertThat(app(rekey, "saved after=copy").failure())
                    .contains("no longer reads '" + id + "-saved.input-repartition'");
        }
        app(rekey, "saved after=copy").start().close();
    }

    @Test
    void aSourceThatGainsPartitionsIsRefusedWithTheWayThrough() {
        try (App app = app(JOIN + " wait-for=1h", SUMS).start()) {
            send(0, 4);
            kafka.await(app.topic("sums"), 4);
        }
        grow(id + "-in");
        assertThat(app(SUMS).failure()).contains("has its state in 2 partitions", "now has 4", "new state-name");
        assertThat(app(JOIN + " wait-for=1h").failure())
                .contains("Raise the partitions of [" + id + "-labelled.waiting-changelog] to 4");

        grow(id + "-labelled.waiting-changelog");
        kafka.send(id + "-labels", "a", row("NL", 0));
        run(app(JOIN + " wait-for=1h"), 4, 8, "out", 8);
    }

    @Test
    void aPipelineThatDiesFailsLiveness() {
        try (App app = app(COPY + " pipeline=apart", "large from=${app}-other to=${app}-out")
                .with("tributary.errors.on-failure=stop")
                .start()) {
            kafka.send(app.topic("in"), "k", row("a", 13));

            eventually(() -> assertThat(app.bean(ApplicationAvailability.class).getLivenessState())
                    .isEqualTo(LivenessState.BROKEN));
        }
    }

    private void grow(String topic) {
        kafka.cluster()
                .await(kafka.cluster()
                        .admin()
                        .createPartitions(Map.of(topic, NewPartitions.increaseTo(4)))
                        .all());
        eventually(() -> assertThat(
                        kafka.cluster().describe(List.of(topic)).get(topic).partitions())
                .hasSize(4));
    }

    private void run(App app, int from, int to, String output, int expected) {
        try (app) {
            app.start();
            send(from, to);
            kafka.await(app.topic(output), expected);
        }
    }

    private void send(int from, int to) {
        kafka.sendAll(
                IntStream.range(from, to).mapToObj(index -> Message.record(id + "-in", "k" + index, row("a", 1))));
    }

    private App app(String... steps) {
        return Beans.placing(App.on(kafka, id, Beans.class), steps);
    }
}
