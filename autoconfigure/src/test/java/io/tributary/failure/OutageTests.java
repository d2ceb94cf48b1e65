package io.tributary.failure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.command.Desk;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Driver;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Service;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.RestClient;

class OutageTests {

    private final Service service = new Service();

    @Test
    void aMinuteOfOutageCostsAFewCallsAndThenAllComesOutInOrder() {
        try (Driver driver = step().step("retry.max-retries=3").drive()) {
            service.down.set(true);
            List<String> sent =
                    IntStream.range(0, 1_000).mapToObj(number -> "v" + number).toList();
            sent.forEach(value -> driver.send("app-in", "k" + value.hashCode() % 300, value));
            driver.run(Duration.ofSeconds(60));
            assertThat(service.calls).hasSizeBetween(10, 25);
            assertThat(driver.app().stats("step").outage()).isPositive();

            service.down.set(false);
            driver.run(Duration.ofSeconds(6));

            assertThat(driver.read("app-out")).extracting(Message::value).isEqualTo(sent);
            assertThat(driver.deadLetters()).isEmpty();
            assertThat(driver.app().stats("step").outage()).isZero();
            assertThat(driver.app().stats("step").held().sum()).isZero();
        }
    }

    @Test
    void aRecordThatFailsWhileOthersSucceedIsBad() {
        try (Driver driver = step().drive()) {
            driver.send("app-in", "a", "refuse")
                    .send("app-in", "a", "behind")
                    .send("app-in", "b", "fine")
                    .send("app-in", "c", "throw");
            driver.run(Duration.ofSeconds(3));

            assertThat(driver.pairs("app-out")).containsExactly("b=fine", "a=behind");
            assertThat(driver.deadLetters()).extracting(Message::value).containsExactly("throw", "refuse");
        }
    }

    @Test
    void droppedRecordsAreNoSignOfRecovery() {
        try (Driver driver = step().drive()) {
            service.down.set(true);
            driver.send("app-in", "a", "held");
            for (int second = 0; second < 30; second++) {
                driver.send("app-in", "b" + second, null).run(Duration.ofSeconds(1));
            }
            service.down.set(false);
            driver.run(Duration.ofSeconds(6));

            assertThat(driver.pairs("app-out")).containsExactly("a=held");
            assertThat(driver.deadLetters()).isEmpty();
        }
    }

    @Test
    void norAreDeletesThatPass() {
        try (Driver driver = step().step("on-delete=pass").drive()) {
            service.down.set(true);
            driver.send("app-in", "a", "held");
            for (int second = 0; second < 30; second++) {
                driver.send("app-in", "b" + second, null).run(Duration.ofSeconds(1));
            }
            assertThat(driver.deadLetters()).isEmpty();

            service.down.set(false);
            driver.run(Duration.ofSeconds(6));

            assertThat(driver.pairs("app-out")).hasSize(31).contains("a=held");
        }
    }

    @Test
    void pastMaxOutageRecordsAreDeadLettersUntilOneSucceeds() {
        try (Driver driver = step().step("max-outage=10s").drive()) {
            service.down.set(true);
            driver.send("app-in", "a", "1").send("app-in", "b", "2").run(Duration.ofSeconds(9));
            assertThat(driver.deadLetters()).isEmpty();
            driver.run(Duration.ofSeconds(2));
            assertThat(driver.send("app-in", "c", "3").deadLetters())
                    .extracting(Message::value)
                    .containsExactly("1", "2", "3");

            service.down.set(false);
            driver.send("app-in", "d", "4");
            service.down.set(true);
            driver.send("app-in", "e", "5").run(Duration.ofSeconds(5));

            assertThat(driver.pairs("app-out")).containsExactly("d=4");
            assertThat(driver.deadLetters()).isEmpty();
        }
    }

    @Test
    void withoutTheSettingItIsNamedOnce() {
        try (Logs logs = new Logs("io.tributary.runtime");
                Driver driver = App.offline(Unheld.class).withBean(service).drive()) {
            driver.send("in", "a", "throw");
            assertThat(logs.containing("'unheld'")).isEmpty();
            driver.send("in", "a", "refuse").send("in", "b", "refuse");

            assertThat(driver.deadLetters()).hasSize(3);
            assertThat(logs.containing("'unheld'")).singleElement().asString().contains("tributary.errors.max-outage");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"order", "row", "result"})
    void aRegistryThatIsDownHoldsAWaitingJoinWhichRecoversLongBeforeItsDeadline(String part) {
        try (Driver driver = App.offline(Registry.class)
                .with("tributary.errors.max-outage=10m")
                .drive()) {
            driver.send("rows", "a", "row").send("rows", "b", "cached");
            driver.app().bean(Registry.class).unknown.add(part);
            driver.send("in", "a", "order").send("in", "a", "next");
            for (int second = 0; second < 20; second++) {
                driver.send("in", "b", "cached").run(Duration.ofSeconds(1));
            }
            assertThat(driver.read("out")).extracting(Message::key).containsOnly("b");

            driver.app().bean(Registry.class).unknown.clear();
            driver.run(Duration.ofSeconds(6));

            assertThat(driver.pairs("out"))
                    .filteredOn(pair -> pair.startsWith("a"))
                    .containsExactly("a=result order row", "a=result next row");
            assertThat(driver.deadLetters()).isEmpty();
        }
    }

    @Test
    void aggregatesAndHandlersSitOutOutagesByTheApplicationsClassifier() {
        App app = App.offline(Desk.class, Checked.class)
                .withBean(service)
                .withBean(OutageClassifier.defaults().orCausedBy(IOException.class))
                .with("tributary.errors.max-outage=1m");
        try (Driver driver = app.drive()) {
            service.down.set(true);
            driver.send("rows", "r", "x")
                    .send("rows", "r", "y")
                    .send("app-commands", "k", Desk.ask("throw"))
                    .run(Duration.ofSeconds(10));
            assertThat(app.stats("desk").held().sum()).isOne();
            service.down.set(false);
            driver.run(Duration.ofSeconds(6));

            assertThat(driver.pairs("texts")).containsExactly("all=x", "all=y");
            assertThat(driver.deadLetters()).isEmpty();
        }
    }

    @Test
    void theDefaultClassifierKnowsRealFailures() {
        OutageClassifier classifier = OutageClassifier.defaults();
        String closed = "http://127.0.0.1:" + Broker.freePort();
        Throwable loop = new IllegalStateException();
        loop.initCause(new IllegalStateException(loop));

        assertThat(Stream.of(
                        catchThrowable(
                                () -> RestClient.create(closed).get().retrieve().toBodilessEntity()),
                        catchThrowable(() -> HttpClient.newHttpClient()
                                .send(
                                        HttpRequest.newBuilder(URI.create(closed))
                                                .build(),
                                        HttpResponse.BodyHandlers.discarding())),
                        status(503),
                        new SQLException("gone", "08006"),
                        new SerializationException(new UnknownHostException()),
                        new NetworkException()))
                .allMatch(classifier::isOutage);
        assertThat(Stream.of(
                        status(500),
                        new SQLException("duplicate", "23505"),
                        new EOFException(),
                        new IOException("no file"),
                        loop))
                .noneMatch(classifier::isOutage);
    }

    private static Throwable status(int code) {
        return HttpServerErrorException.create(HttpStatusCode.valueOf(code), "", HttpHeaders.EMPTY, new byte[0], null);
    }

    private App step() {
        return App.offline(Service.Step.class).withBean(service).with("tributary.errors.max-outage=10m");
    }

    static class Unheld {
        @Bean
        @StreamFunction(from = "in", to = "out")
        Function<String, String> unheld(Service service) {
            return service::call;
        }
    }

    static class Checked {
        @Bean
        KeyValueMapper<String, String, String> all(Service service) {
            return (key, row) -> service.call("all");
        }

        @Bean
        @TableAggregate(from = "rows", groupMapper = "all", to = "texts")
        TableAggregator<String, String, String> texts() {
            return TableAggregator.of(() -> "", String::concat, (text, row) -> text.replace(row, ""));
        }
    }

    /** A serde that needs its registry for some texts, and has the others cached. */
    static class Registry {
        final Set<String> unknown = ConcurrentHashMap.newKeySet();

        @Bean
        Serde<Note> notes() {
            return Serdes.serdeFrom(
                    (topic, note) -> Message.bytes(known(note.text())),
                    (topic, bytes) -> new Note(known(Message.text(bytes))));
        }

        @Bean
        @GlobalJoin(from = "in", table = "rows", waitFor = "1h", to = "out")
        ValueJoiner<Note, Note, Note> join() {
            return (order, row) -> new Note(order.equals(row) ? "cached" : "result " + order.text() + " " + row.text());
        }

        private String known(String text) {
            if (unknown.stream().anyMatch(text::startsWith)) {
                throw new SerializationException(new ConnectException());
            }
            return text;
        }
    }

    record Note(String text) {}
}
