package io.tributary.deploy;

import static io.tributary.shape.Beans.row;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.Bank;
import io.tributary.shape.Beans;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changelogs, offsets and notes that are taken away from an application. */
@Tag("faults")
class LostStateBrokerTests {

    private static final String COPY = "copy from=${app}-in to=${app}-out";
    private static final String SUMS = "sums from=${app}-in to=${app}-sums";
    private static final String APART = SUMS + " pipeline=apart";

    private final Kafka kafka = Kafka.shared();
    private final String id = Kafka.unique("lost");

    @ParameterizedTest
    @ValueSource(strings = {".*", "rows-changelog", "totals-changelog", "changes-repartition"})
    void anAggregateIsRebuiltWhenItsTopicsHaveBeenDeleted(String which) {
        App app = app(COPY, APART);
        sum(app, 110, "a=100", "b=10");
        deleteInternal("sums." + which);
        sum(app, 111, "c=1");
        sum(app, 12, "a=1");
        kafka.await(id + "-out", 4);
    }

    @Test
    void aChangelogThatIsDeletedUnderTwoRunningInstancesIsRebuilt() {
        String[] impatient = {"request.timeout.ms=3000", "delivery.timeout.ms=5000", "max.block.ms=5000"};
        try (App one = app(SUMS).streams(impatient).start();
                App other = app(SUMS).streams(impatient).start()) {
            send("a=100", "b=10");
            awaitSum(110);
            eventually(() -> assertThat(kafka.rows(id + ".tributary-plan").get("progress  " + id + "-in"))
                    .contains("totals-changelog"));
            kafka.cluster()
                    .delete(kafka.cluster()
                            .describe(List.of(id + "-sums.totals-changelog"))
                            .values());
            send("c=1");
            awaitSum(111);
            one.awaitCondition(StreamsStatus.Condition.RUNNING).close();
            other.awaitCondition(StreamsStatus.Condition.RUNNING).close();
        }
        sum(app(SUMS), 12, "a=1");
    }

    @Test
    void anotherInstanceDropsTheDirectoriesOfChangelogsThatHaveBeenCreatedAnew() {
        App returning = app(SUMS);
        sum(returning, 110, "a=100", "b=10");
        deleteInternal("sums..*");
        kafka.deleteBefore(id + "-in", -1);
        rewind(id);
        sum(app(SUMS), 15, "c=1", "d=2", "e=3", "f=4", "g=5");
        sum(returning, 16, "a=1");
    }

    @Test
    void whatCannotBeRebuiltIsRefusedAndTheWayThroughWorks() {
        sum(app(COPY, SUMS), 110, "a=100", "b=10");
        deleteInternal("sums..*");
        assertThat(app(COPY, SUMS).failure())
                .contains(
                        "Aggregate 'sums' has lost its state",
                        "Function 'copy' would take its records a second time",
                        "new state-name and a new pipeline");
        sum(app(COPY, APART + " state-name=sums2").with("tributary.dropped-steps=sums"), 111, "c=1");
        kafka.await(id + "-out", 3);
    }

    @Test
    void anAggregateIsNotRebuiltFromASourceThatHasLostRows() {
        sum(app(SUMS), 110, "a=100", "b=10");
        kafka.deleteBefore(id + "-in", 1);
        deleteInternal("sums..*");
        assertThat(app(SUMS).failure()).contains("'" + id + "-in' no longer has all its rows");
    }

    @Test
    void lostChangelogsAreNoticedWithOnlyTheNoteOfTheSecondRelease() {
        sum(app(APART), 110, "a=100", "b=10");
        deleteInternal("sums..*");
        kafka.delete(id + ".tributary-plan");
        sum(app(APART), 111, "c=1");
    }

    @Test
    void anAggregateOfASourceThatHasBeenCreatedAnewIsRefused() {
        sum(app(SUMS), 110, "a=100", "b=10");
        kafka.delete(id + "-in");
        assertThat(app(SUMS).failure()).contains("which has been created anew", "new state-name");
    }

    @Test
    void aViewIsRebuiltByItselfOrUnderANewName() {
        String view = "labelled from=${app}-in follow=true to=${app}-out";
        kafka.create(1, id + "-labels");
        kafka.send(id + "-labels", "g", row("first", 0));
        try (App app = app(view).start()) {
            send("a=1");
            kafka.await(app.topic("out"), 1);
        }
        deleteInternal("labelled..*");
        for (App app : List.of(
                app(view), app(view + " state-name=anew pipeline=anew").with("tributary.dropped-steps=labelled"))) {
            try (app) {
                String label = Kafka.unique("label");
                app.start();
                kafka.send(id + "-labels", "g", row(label, 0));
                eventually(() -> assertThat(kafka.rows(id + "-out")).isEqualTo(Map.of("a", row(label, 1))));
            }
        }
        kafka.delete(id + "-out");
    }

    @Test
    void offsetsThatHaveExpiredAreRestoredAndNoCommandRunsAgain() {
        assertThat(deposit(100)).isEqualTo(100);
        kafka.deleteGroups(id, id + ".tributary_plan");
        assertThat(deposit(1)).isEqualTo(101);
        kafka.await(id + "-bookings", 2);
    }

    @Test
    void expiredOffsetsOfAChainWithoutStateMoveWithIt() {
        copy(app(COPY + " pipeline=apart"), 1);
        kafka.deleteGroups(id + ".apart", id + ".tributary_plan");
        copy(app(COPY), 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void lostOffsetsThatNoNoteMatchesAreRefusedUntilTheyAreSet(boolean outdatedNote) {
        String key = "progress  " + id + "-bank";
        deposit(60);
        List<ConsumerRecord<byte[], byte[]>> notes = new ArrayList<>();
        kafka.scan(id + ".tributary-plan", notes::add);
        deposit(40);
        Map<TopicPartition, OffsetAndMetadata> offsets = kafka.cluster().committed(id, true);
        kafka.deleteGroups(id, id + ".tributary_plan");
        if (outdatedNote) {
            notes.stream()
                    .filter(note -> Arrays.equals(note.key(), Message.bytes(key)))
                    .forEach(note -> kafka.send(
                            new ProducerRecord<>(note.topic(), 0, note.key(), note.value(), note.headers())));
        } else {
            kafka.delete(id + ".tributary-plan");
        }
        assertThat(bank().failure())
                .contains("has lost its offsets", "kafka-consumer-groups --group " + id + " --topic " + id + "-bank");
        kafka.cluster()
                .await(kafka.cluster()
                        .admin()
                        .alterConsumerGroupOffsets(id, offsets)
                        .all());
        assertThat(deposit(1)).isEqualTo(101);
    }

    @Test
    void aHandlerThatHasLostItsStatesIsRefused() {
        deposit(100);
        deleteInternal("accounts.states-changelog");
        assertThat(bank().failure()).contains("has lost its state", "To go on without that state");
    }

    @Test
    void aHandlerThatHasLostItsStatesAndItsOffsetsIsNotTakenForReset() {
        deposit(100);
        deleteInternal(".*-changelog");
        kafka.deleteGroups(id);

        assertThat(bank().failure()).contains("has lost its state");
    }

    @Test
    void theNotesOfAMirrorDoNotTakeItsTopicsForLost() {
        deposit(100);
        List<ConsumerRecord<byte[], byte[]>> copies = new ArrayList<>();
        for (String topic : List.of(id + "-accounts.states-changelog", id + ".tributary-plan")) {
            kafka.scan(topic, copies::add);
            int partitions = kafka.cluster()
                    .describe(List.of(topic))
                    .get(topic)
                    .partitions()
                    .size();
            kafka.delete(topic);
            kafka.create(partitions, topic);
        }
        copies.forEach(copy -> kafka.send(
                new ProducerRecord<>(copy.topic(), copy.partition(), copy.key(), copy.value(), copy.headers())));

        assertThat(deposit(1)).isEqualTo(101);
    }

    /** The steps of the manual. */
    @Test
    void anApplicationThatIsResetReadsEverythingAgain() {
        App app = app(COPY, APART);
        sum(app, 110, "a=100", "b=10");
        kafka.deleteGroups(id, id + ".apart", id + ".tributary_plan");
        deleteInternal(".*-(changelog|repartition)");
        kafka.delete(id + ".tributary-plan");
        sum(app, 111, "c=1");
        kafka.await(id + "-out", 5);
    }

    @Test
    void thePlanOutlastsTheDeadLetterTopic() {
        copy(app(COPY), 1);
        copy(app(COPY + " pipeline=apart"), 2);
        kafka.delete(id + ".dead-letters");
        copy(app(COPY), 3);
    }

    @Test
    void aPlanThatIsTooLargeForAnOffsetIsNoted() {
        try (Broker broker = new Broker("offset.metadata.max.bytes=40").start();
                Kafka small = new Kafka(broker.address())) {
            int sent = 0;
            for (String step : List.of(COPY, COPY + " pipeline=apart", COPY)) {
                try (App app =
                        Beans.placing(App.on(small, id, Beans.class), step).start()) {
                    small.send(app.topic("in"), "k", row("g", sent));
                    small.await(app.topic("out"), ++sent);
                }
            }
        }
    }

    private void rewind(String group) {
        Map<TopicPartition, OffsetAndMetadata> start =
                Map.of(new TopicPartition(id + "-in", 0), new OffsetAndMetadata(0));
        kafka.cluster()
                .await(kafka.cluster()
                        .admin()
                        .alterConsumerGroupOffsets(group, start)
                        .all());
    }

    private void deleteInternal(String pattern) {
        List<String> topics = kafka.topics().stream()
                .filter(topic -> topic.matches(id + "-" + pattern))
                .toList();
        assertThat(topics).isNotEmpty();
        topics.forEach(kafka::delete);
    }

    private long deposit(long amount) {
        try (App app = bank().start()) {
            return Bank.client(app, id)
                    .send("a", new Bank.Deposit(amount))
                    .join()
                    .balance();
        }
    }

    private App bank() {
        return App.on(kafka, id, Bank.class);
    }

    private void copy(App app, int expected) {
        try (app) {
            app.start();
            send("k=1");
            kafka.await(id + "-out", expected);
        }
    }

    private void sum(App app, int expected, String... rows) {
        try (app) {
            app.start();
            send(rows);
            awaitSum(expected);
        }
    }

    private void awaitSum(int expected) {
        eventually(() -> assertThat(kafka.rows(id + "-sums")).isEqualTo(Map.of("g", row("all", expected))));
    }

    private void send(String... rows) {
        Stream.of(rows)
                .map(pair -> pair.split("=", 2))
                .forEach(pair -> kafka.send(id + "-in", pair[0], row("g", Integer.parseInt(pair[1]))));
    }

    private App app(String... steps) {
        return Beans.placing(App.on(kafka, id, Beans.class), steps)
                .with("tributary.topics.${app}-in.partitions=1", "tributary.topics.${app}-in.kind=rows");
    }
}
