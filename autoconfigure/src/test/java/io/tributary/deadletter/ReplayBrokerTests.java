package io.tributary.deadletter;

import static io.tributary.shape.Beans.row;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import io.micrometer.core.instrument.MeterRegistry;
import io.tributary.replay.internal.ReplayTopics;
import io.tributary.shape.Beans;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.support.KafkaHeaders;

class ReplayBrokerTests {
    private static final DeadLetterQuery ALL = DeadLetterQuery.all();
    private static final ReplayOptions FORCED = ReplayOptions.defaults().forced();

    private final Kafka kafka = Kafka.shared();
    private final String id = Kafka.unique("replay");

    @Test
    void aLetterGoesToItsOwnStepOnceHoweverManyInstancesReplayIt() {
        String[] steps = {
            "copy from=${app}-in to=${app}-copies pipeline=apart",
            "labelled after=copy wait-for=100ms to=${app}-out",
            "seen after=copy",
            "maybe from=${app}-in to=${app}-invoices"
        };
        try (App one = app(steps).start();
                App two = app(steps).start()) {
            long stamp = System.currentTimeMillis() - 60_000;
            kafka.sendAll(IntStream.range(0, 20)
                    .mapToObj(index -> new ProducerRecord<>(
                            id + "-in",
                            null,
                            stamp,
                            Message.bytes("k" + index),
                            Message.bytes(row("late", 60)),
                            Message.record("", null, null, "tenant", "x").headers())));
            DeadLetters letters = awaitOpen(one, 20);

            assertThat(letters.replay(ALL.key("k0"))).isOne();
            eventually(() -> assertThat(letters.find(ALL.key("k0")))
                    .extracting(DeadLetter::attempts)
                    .containsExactly(2));
            assertThat(letters.replay(ALL, ReplayOptions.defaults().dryRun()))
                    .isEqualTo(new ReplayReport(20, 20, Map.of()));

            kafka.send(id + "-labels", "late", row("NL", 0));
            Stream.of(one, two)
                    .forEach(app -> app.bean(GlobalTables.class)
                            .table(id + "-labels", String.class, Beans.Row.class)
                            .awaitCurrent(Duration.ofSeconds(30)));
            CompletableFuture<Integer> other = CompletableFuture.supplyAsync(
                    () -> two.bean(DeadLetters.class).replay(ALL));
            assertThat(letters.replay(ALL) + other.join()).isEqualTo(20);

            assertThat(kafka.await(id + "-out", 20)).allSatisfy(result -> {
                assertThat(result.timestamp()).isEqualTo(stamp);
                assertThat(result.headers()).extracting(Header::key).containsExactly("tenant");
            });
            kafka.await(id + "-copies", 20);
            kafka.await(id + "-invoices", 20);
            assertThat(letters.find(ALL)).isEmpty();
        }
    }

    @Test
    void ofASplitRecordOnlyTheElementThatFailedIsReplayedAndNothingAfterARestart() {
        try (App app = app("split from=${app}-in new-key=group", "labelled after=split concurrency=2 to=${app}-out")) {
            app.start();
            label(app, "a");
            kafka.send(id + "-in", "k", row("aba", 1));
            awaitOpen(app, 1);
            app.close();

            label(app.start(), "b");
            assertThat(app.bean(DeadLetters.class).replay(ALL)).isOne();
            assertThat(kafka.await(id + "-out", 3)).extracting(Message::key).containsExactlyInAnyOrder("a", "a", "b");
            app.close();
            assertThat(app.start().bean(DeadLetters.class).replay(ALL)).isZero();
        }
    }

    @Test
    void anElementIsNotTakenForAnotherWhenItsListHasChanged() {
        try (App app = app("split from=${app}-in", "labelled after=split to=${app}-out")
                .start()) {
            Stream.of("a", "c").forEach(key -> label(app, key));
            kafka.send(id + "-in", "k", row("abc", 1));
            DeadLetters letters = awaitOpen(app, 1);
            label(app, "b");

            app.bean(Beans.class).beforeSplit = group -> "ac";
            letters.replay(ALL, FORCED);
            awaitFailure(letters, "another number of elements");
            app.bean(Beans.class).beforeSplit = group -> "bac";
            letters.replay(ALL);
            awaitFailure(letters, "other elements have changed");
            kafka.await(id + "-out", 2);

            app.bean(Beans.class).beforeSplit = group -> "aac";
            letters.replay(ALL);
            kafka.await(id + "-out", 3);
            assertThat(letters.find(ALL)).isEmpty();
        }
    }

    @Test
    void aLetterStaysOpenIfAnEarlierStepNowDropsItsRecord() {
        try (App app = app("labelled from=${app}-in on-miss=drop", "copy after=labelled to=${app}-out")
                .start()) {
            label(app, "a");
            kafka.send(id + "-in", "k", row("a", 13));
            DeadLetters letters = awaitOpen(app, 1);
            kafka.send(id + "-labels", "a", null);
            label(app, "b");

            letters.replay(ALL);
            awaitFailure(letters, "now drops the record");
            assertThat(letters.find(ALL)).extracting(DeadLetter::step).containsExactly("copy");
        }
    }

    @Test
    void aStepThatLeadsToAnAggregateIsReplayedOnlyByForceThoughNoDeleteGetsThere() {
        try (App app = app("copy from=${app}-in new-key=group to=${app}-rows", "sums from=${app}-rows to=${app}-sums")
                .start()) {
            kafka.send(id + "-in", "k", row("a", 13));

            assertThat(awaitOpen(app, 1).replay(ALL, ReplayOptions.defaults()).skipped())
                    .containsOnlyKeys("it could overwrite a newer version of its row, so it must be forced");
        }
    }

    @Test
    void aLetterWhoseReplayStillWaitsIsNotDiscarded() {
        try (App app = app("copy from=${app}-in to=${app}-out").start()) {
            kafka.send(id + "-in", "k", row("a", 13));
            DeadLetters letters = awaitOpen(app, 1);
            KafkaStreams streams = app.bean(StreamsBuilderFactoryBean.class).getKafkaStreams();
            streams.pause();
            CompletableFuture<Integer> replayed = CompletableFuture.supplyAsync(() -> letters.replay(ALL));
            kafka.await(id + ".replays." + id + "-in", 1);

            assertThatIllegalStateException()
                    .isThrownBy(() -> letters.discard(ALL))
                    .withMessageContaining("has been asked for");

            streams.resume();
            assertThat(replayed.join()).isOne();
            awaitOpen(app, 1);
            assertThat(letters.discard(ALL)).isOne();
        }
    }

    @Test
    void aRowOrACommandIsReplayedOnlyByForceAndAStepAfterThemWithoutRunningThemAgain() {
        try (App app = app(
                        "ledger from=${app}-commands events=${app}-events",
                        "labelled after=ledger on-delete=drop to=${app}-out",
                        "sums from=${app}-in to=${app}-sums",
                        "copy after=sums to=${app}-copies")
                .start()) {
            kafka.send(id + "-commands", "k", row("a", 1));
            kafka.send(id + "-commands", "k", "broken");
            kafka.send(id + "-in", "k", "broken");
            kafka.send(id + "-in", "k", row("a", 13));
            kafka.send(id + "-in", "k", row("a", 14));
            DeadLetters letters = awaitOpen(app, 4);
            kafka.await(id + "-copies", 1);
            label(app, "a");

            assertThat(letters.replay(ALL, ReplayOptions.defaults()))
                    .isEqualTo(new ReplayReport(
                            4,
                            2,
                            Map.of(
                                    "it could overwrite a newer version of its row, so it must be forced",
                                    1,
                                    "it could repeat a command that its caller has sent again, so it must be forced",
                                    1)));
            assertThat(kafka.await(id + "-out", 1))
                    .extracting(Message::pair, Message::timestamp)
                    .containsExactly(tuple(
                            "a=" + row("NL", 1),
                            kafka.await(id + "-events", 1).get(0).timestamp()));
            assertThat(kafka.await(id + "-copies", 2))
                    .extracting(Message::value)
                    .containsOnly(row("all", 14));
            kafka.await(id + "-sums", 2);

            assertThat(letters.replay(ALL, FORCED).replayed()).isEqualTo(2);
            eventually(() -> assertThat(letters.find(ALL))
                    .extracting(DeadLetter::step, DeadLetter::attempts)
                    .containsExactlyInAnyOrder(tuple("ledger", 2), tuple("sums", 2)));
        }
    }

    @Test
    void aTruncatedLetterIsFetchedFromItsSourceIfThatStillHasIt() {
        kafka.create(1, id + "-in");
        kafka.create(id + ".dead-letters", Map.of("max.message.bytes", "2000"));
        try (Logs logs = new Logs(ReplayTopics.class.getName());
                App app = app("labelled from=${app}-in to=${app}-out").start()) {
            Stream.of("gone", "kept").forEach(key -> kafka.send(id + "-in", key, row("a", 1) + " ".repeat(5_000)));
            DeadLetters letters = awaitOpen(app, 2);
            kafka.deleteBefore(id + "-in", 1);
            label(app, "a");

            assertThat(letters.replay(ALL, FORCED))
                    .isEqualTo(new ReplayReport(
                            2, 1, Map.of("the letter is truncated, and its topic no longer has the record", 1)));
            assertThat(kafka.await(id + "-out", 1)).extracting(Message::key).containsExactly("kept");
            assertThat(logs.containing("'" + id + ".dead-letters' deletes letters after PT168H"))
                    .hasSize(1);
        }
    }

    @Test
    void lettersAreSummarisedPagedCountedAndDiscarded() {
        try (App app = app("copy from=${app}-in to=${app}-out").complete().start()) {
            kafka.sendAll(IntStream.range(0, 1_203)
                    .mapToObj(index -> Message.record(id + "-in", "k" + index, index < 3 ? "broken" : row("a", 13))));
            kafka.send(
                    id + ".dead-letters",
                    "k",
                    "another application's",
                    DeadLetterHeaders.STEP,
                    "copy",
                    DeadLetterHeaders.REASON,
                    "miss",
                    KafkaHeaders.DLT_ORIGINAL_CONSUMER_GROUP,
                    "other");
            DeadLetters letters = awaitOpen(app, 1_203);

            assertThat(letters.summarize(ALL))
                    .extracting(DeadLetterCause::reason, DeadLetterCause::count)
                    .containsExactly(
                            tuple(DeadLetterReason.STEP_FAILED, 1_200), tuple(DeadLetterReason.UNREADABLE_RECORD, 3));
            List<String> ids = letters.find(ALL).stream().map(DeadLetter::id).toList();
            assertThat(ids).doesNotHaveDuplicates();
            assertThat(letters.find(ALL.skip(700).limit(5)))
                    .extracting(DeadLetter::id)
                    .isEqualTo(ids.subList(700, 705));
            assertThat(letters.find(ALL.since(Instant.now().plusSeconds(1)))).isEmpty();
            assertThat(letters.discard(ALL.exception(IllegalStateException.class.getName())))
                    .isEqualTo(1_200);
            eventually(() -> assertThat(app.bean(MeterRegistry.class)
                            .get("tributary.dead.letters.open")
                            .gauge()
                            .value())
                    .isEqualTo(3));
            assertThat(app.bean(MeterRegistry.class)
                            .get("tributary.dead.letters.oldest")
                            .timeGauge()
                            .value())
                    .isPositive();
            assertThat(kafka.cluster().configuration(ConfigResource.Type.TOPIC, id + ".dead-letters"))
                    .containsEntry("retention.ms", "-1");
        }
    }

    @ParameterizedTest
    @CsvSource({",404,404", "read-only,200,405", "unrestricted,200,200"})
    void recordsAreShownAndChangedOnlyWithTheAccessForIt(String access, int reading, int changing) throws Exception {
        App app = app("labelled from=${app}-in to=${app}-out")
                .complete()
                .with("management.endpoints.web.exposure.include=*");
        try (App started =
                (access == null ? app : app.with("management.endpoint.tributaryrecords.access=" + access)).start()) {
            kafka.send(id + "-in", "secret", "secret");
            kafka.send(id + "-labels", "bad", "broken");
            awaitOpen(started, 1);

            assertThat(app.get("/actuator/tributaryrecords/letters").statusCode())
                    .isEqualTo(reading);
            assertThat(post(app, "application/json")).isEqualTo(changing);
            assertThat(post(app, "text/plain"))
                    .as("what another site's form could send")
                    .isGreaterThanOrEqualTo(400);
            for (String open : List.of("tributary", "tributaryconsole", "tributaryconsole/state")) {
                HttpResponse<String> response = app.get("/actuator/" + open);
                assertThat(response.statusCode()).isEqualTo(200);
                assertThat(response.body()).doesNotContain("secret");
            }
            if (access != null) {
                eventually(() -> assertThat(app.get("/actuator/tributaryrecords/row?key=bad&table=" + id + "-labels")
                                .body())
                        .contains("\"outcome\":\"unreadable\"", "broken"));
            }
        }
    }

    private static int post(App app, String type) throws Exception {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + app.property("server.port")
                                        + "/actuator/tributaryrecords/dry-run"))
                                .header("Content-Type", type)
                                .POST(HttpRequest.BodyPublishers.ofString("{\"limit\":1}"))
                                .build(),
                        HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    private void label(App app, String key) {
        kafka.send(id + "-labels", key, row("NL", 0));
        app.bean(GlobalTables.class)
                .table(id + "-labels", String.class, Beans.Row.class)
                .awaitCurrent(Duration.ofSeconds(30));
    }

    private static void awaitFailure(DeadLetters letters, String cause) {
        eventually(() -> assertThat(letters.find(ALL))
                .singleElement()
                .satisfies(letter -> assertThat(letter.failure().message()).contains(cause)));
    }

    private static DeadLetters awaitOpen(App app, int count) {
        DeadLetters letters = app.bean(DeadLetters.class);
        eventually(() -> assertThat(letters.find(ALL).size()).isEqualTo(count));
        return letters;
    }

    private App app(String... steps) {
        return Beans.placing(App.on(kafka, id, Beans.class), steps).with("tributary.errors.replay=true");
    }
}
