package io.tributary.table;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.micrometer.core.instrument.MeterRegistry;
import io.tributary.join.GlobalJoin;
import io.tributary.table.internal.index.CodeDigest;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Service;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.env.MockEnvironment;

/** An index whose mapper misbehaves, and one that is opened again. The mapper gives a row's first word. */
@Tag("faults")
class IndexBrokerTests {

    private final Kafka kafka = Kafka.shared();
    private final Service service = new Service();

    @Test
    void aMapperThatHangsStallsOnlyItsOwnTableWhichIsReportedAndFailsLiveness() throws Exception {
        try (Logs logs = new Logs("io.tributary.streams");
                App app =
                        app().complete().with("tributary.health.stall-limit=3s").start()) {
            eventually(() -> assertThat(app.probes()).containsExactly(200, 200));
            kafka.send(app.topic("a"), "1", "block");
            eventually(() -> assertThat(service.running).hasValue(1));

            write(app, "b", "k", "new");
            kafka.send(app.topic("asks-b"), "k", "v");

            assertThat(kafka.await(app.topic("out-b"), 1))
                    .extracting(Message::value)
                    .containsExactly("new");
            eventually(() -> assertThat(app.probes()).containsExactly(503, 503));
            assertThat(logs.containing("The table '" + app.topic("a") + "' has been stuck"))
                    .singleElement()
                    .asString()
                    .contains("Service.call");
            eventually(() -> assertThat(List.of(lag(app, "a"), lag(app, "b"))).containsExactly(1.0, 0.0));

            service.letGo.countDown();
            eventually(() -> assertThat(app.probes()).containsExactly(200, 200));
            assertThat(lag(app, "a")).isZero();
        }
    }

    @Test
    void itKeepsNeitherAStopNorAStartWaitingForEver() {
        try (App app = app().with("tributary.health.stall-limit=2s").start()) {
            kafka.send(app.topic("a"), "1", "block");
            eventually(() -> assertThat(service.running).hasValue(1));
            app.close();

            assertThat(app.failure()).contains("The table '" + app.topic("a") + "' has been stuck");

            service.letGo.countDown();
            app.start();
            kafka.send(app.topic("asks-a"), "block", "v");
            assertThat(kafka.await(app.topic("out-a"), 1))
                    .extracting(Message::value)
                    .containsExactly("block");
        }
    }

    @Test
    void recordsAreHeldWhileARowMeetsAnOutageAndThenThatRowAloneIsUnusable() throws Exception {
        try (App app = app().complete()
                .with("tributary.errors.max-outage=6s", "management.endpoint.health.show-details=always")
                .start()) {
            write(app, "a", "1", "gone");
            kafka.sendAll(Stream.of(
                    Message.record(app.topic("a"), "2", "refuse"), Message.record(app.topic("a"), "1", null)));
            write(app, "a", "3", "later");
            Stream.of("gone", "later", "refuse").forEach(word -> kafka.send(app.topic("asks-a"), word, "v"));

            eventually(() -> assertThat(app.stats("byWord").held().sum()).isEqualTo(3));
            assertThat(app.get("/actuator/health").body()).contains("\"tablesBehind\":[\"" + app.topic("a"));

            assertThat(kafka.await(app.topic("out-a"), 1))
                    .extracting(Message::pair)
                    .containsExactly("later=later");
            assertThat(kafka.await(app.deadLetters(), 2))
                    .extracting(Message::key, Message::reason)
                    .containsExactlyInAnyOrder(tuple("gone", "miss"), tuple("refuse", "miss"));
        }
    }

    @Test
    void withoutMaxOutageAMissIsNotBelievedWhileTheIndexLacksRows() throws Exception {
        try (App app = app().complete()
                .with("management.endpoint.health.show-details=always", "tributary.joins.by-word.type=left")
                .start()) {
            write(app, "a", "1", "known");
            write(app, "a", "2", "refuse");
            Stream.of("known", "refuse").forEach(word -> kafka.send(app.topic("asks-a"), word, "v"));

            assertThat(kafka.await(app.deadLetters(), 1))
                    .extracting(Message::key, Message::reason)
                    .containsExactly(tuple("refuse", "unreadable-row"));
            assertThat(kafka.await(app.topic("out-a"), 1))
                    .extracting(Message::pair)
                    .containsExactly("known=known");
            assertThat(app.get("/actuator/health").body()).contains("tablesBehind");
        }
    }

    @Test
    void aStartGivesUpOnRowsThatStayDownAtMaxOutage() {
        try (App app = app().with("tributary.errors.max-outage=1s")) {
            kafka.create(1, app.topic("a"));
            kafka.sendAll(IntStream.range(0, 2_000)
                    .mapToObj(number -> Message.record(app.topic("a"), "" + number, "refuse")));

            app.start();

            write(app, "a", "good", "found");
            kafka.send(app.topic("asks-a"), "found", "v");
            assertThat(kafka.await(app.topic("out-a"), 1))
                    .extracting(Message::pair)
                    .containsExactly("found=found");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "TRIBUTARY_TOPICS_RATES_EPOCH_UNIT,2",
        "SPRING_JACKSON_PROPERTY_NAMING_STRATEGY,2",
        "spring.kafka.properties.specific.avro.reader,2",
        "SPRING_KAFKA_STREAMS_PROPERTIES_APPLICATION_SERVER,1",
        "spring.kafka.streams.properties.group.instance.id,1",
        "HOSTNAME,1"
    })
    void ofTheVariablesItFollowsThoseThatDecideHowARowIsRead(String variable, int different) throws IOException {
        Set<String> digests = new HashSet<>();
        for (String value : List.of("a", "b")) {
            MockEnvironment environment = new MockEnvironment();
            environment
                    .getPropertySources()
                    .addLast(new SystemEnvironmentPropertySource("systemEnvironment", Map.of(variable, value)));
            try (URLClassLoader none = new URLClassLoader(new URL[0], null)) {
                digests.add(new CodeDigest(environment, none).get());
            }
        }

        assertThat(digests).hasSize(different);
    }

    @Test
    void rowsThatMetAnOutageAreFoundOnceItEndsAlsoAcrossARestart() {
        try (App app = app().with("tributary.errors.max-outage=10m").start()) {
            write(app, "a", "0", "before");
            service.down.set(true);
            IntStream.range(1, 26).forEach(number -> kafka.send(app.topic("a"), "" + number, "w" + number));
            write(app, "a", "1", "w1 again");
            kafka.send(app.topic("asks-a"), "w1", "v");
            eventually(() -> assertThat(app.stats("byWord").held().sum()).isOne());
            app.close();
            app.start();
            eventually(() -> assertThat(app.stats("byWord").outage()).isPositive());

            service.down.set(false);

            assertThat(kafka.await(app.topic("out-a"), 1))
                    .extracting(Message::pair)
                    .containsExactly("w1=w1 again");
            assertThat(kafka.read(app.deadLetters())).isEmpty();
        }
    }

    @Test
    void anOldRowIsNotReadAgainSoAMapperThatFailsOnItLeavesNothingBehind() {
        try (App app = app().start()) {
            write(app, "a", "1", "old");
            service.down.set(true);
            write(app, "a", "1", null);
            service.down.set(false);
            write(app, "a", "1", "new");
            Stream.of("old", "new").forEach(word -> kafka.send(app.topic("asks-a"), word, "v"));

            assertThat(kafka.await(app.topic("out-a"), 1))
                    .extracting(Message::pair)
                    .containsExactly("new=new");
            assertThat(kafka.await(app.deadLetters(), 1))
                    .extracting(Message::key)
                    .containsExactly("old");
            assertThat(service.calls).containsExactly("old", "new");
        }
    }

    @Test
    void anIndexIsKeptOverARestartAndFollowsWhatCameMeanwhileUnlessItsCodeMayHaveChanged() {
        try (App app = app()) {
            kafka.create(2, app.topic("a"));
            kafka.sendAll(IntStream.range(0, 500)
                    .mapToObj(number ->
                            Message.record(app.topic("a"), "" + number, number == 9 ? "once" : "w" + number)));
            app.start().close();
            kafka.send(app.topic("a"), "1", "changed");
            kafka.send(app.topic("a"), "2", null);

            app.with("server.port=1").start();
            assertThat(service.calls.subList(500, service.calls.size()))
                    .as("only the new row, and the one that had failed")
                    .containsExactlyInAnyOrder("changed", "once");
            Stream.of("w1", "w2", "w3", "changed", "once").forEach(word -> kafka.send(app.topic("asks-a"), word, "v"));
            assertThat(kafka.await(app.topic("out-a"), 3))
                    .extracting(Message::key)
                    .containsExactlyInAnyOrder("w3", "changed", "once");
            app.close();

            // An index that is not declared for one run has missed that run's changes.
            app.with("tributary.joins.by-word.enabled=false").start();
            write(app, "a", "3", "missed");
            app.close();
            app.with("tributary.joins.by-word.enabled=true").start();
            kafka.send(app.topic("asks-a"), "missed", "v");
            assertThat(kafka.await(app.topic("out-a"), 4))
                    .extracting(Message::key)
                    .contains("missed");
            app.close();

            service.calls.clear();
            app.with("my.setting=1").start();
            assertThat(service.calls).hasSize(499);
        }
    }

    @Test
    void theDigestOfTheCodeFollowsTheContentsOfClassesAndJars(@TempDir Path directory) throws IOException {
        Set<String> digests = new HashSet<>();
        for (String contents : List.of("a a", "a a", "b a", "b b")) {
            Path classes = Files.createDirectories(directory.resolve("classes"));
            Files.writeString(classes.resolve("countries.csv"), contents.substring(0, 1));
            Path library = Files.createTempFile(directory, "library", ".jar");
            try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(library))) {
                jar.putNextEntry(new ZipEntry("Helper.class"));
                jar.write(Message.bytes(contents.substring(2)));
            }
            try (URLClassLoader loader = new URLClassLoader(
                    new URL[] {classes.toUri().toURL(), library.toUri().toURL()}, null)) {
                digests.add(new CodeDigest(new StandardEnvironment(), loader).get());
            }
        }

        assertThat(digests).hasSize(3);
    }

    private App app() {
        return App.on(kafka, Joins.class).withBean(service);
    }

    private void write(App app, String table, String key, String row) {
        kafka.send(app.topic(table), key, row);
        app.bean(GlobalTables.class)
                .table(app.topic(table), String.class, String.class)
                .awaitCurrent(Duration.ofSeconds(60));
    }

    private static double lag(App app, String table) {
        return app.bean(MeterRegistry.class)
                .get("tributary.table.lag")
                .tag("table", app.topic(table))
                .gauge()
                .value();
    }

    static class Joins {
        @Bean
        KeyValueMapper<String, String, String> firstWord(Service service) {
            return (key, row) -> service.call(row).split(" ", -1)[0];
        }

        @Bean
        GlobalTable<String, String> tableA(GlobalTables tables, @Value("${app}") String app) {
            return tables.table(app + "-a", String.class, String.class);
        }

        @Bean
        @GlobalJoin(from = "${app}-asks-a", table = "${app}-a", rowKeyMapper = "firstWord", to = "${app}-out-a")
        ValueJoinerWithStreamAndMappedKey<String, String, String, String, String> byWord() {
            return (key, word, value, row) -> row;
        }

        @Bean
        @GlobalJoin(from = "${app}-asks-b", table = "${app}-b", to = "${app}-out-b")
        ValueJoinerWithStreamAndMappedKey<String, String, String, String, String> byKey() {
            return (key, same, value, row) -> row;
        }
    }
}
