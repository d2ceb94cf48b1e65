package io.tributary.topology;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonTypeName;
import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.deadletter.ReplayOptions;
import io.tributary.deadletter.ReplayReport;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.DriverTopics;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.test.TestRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** What the kind of a flow means for each shape of step. */
class RowsTests {

    private static final String ANN = "{\"id\":1,\"email\":\"ann@x\",\"team\":\"a\"}";

    private final DriverTopics topics = new DriverTopics();
    private final Calls calls = new Calls();

    @Test
    void aNullableSinkIsToldOfDeletesAndAnyOtherIsWarnedOf() {
        try (Logs logs = new Logs("io.tributary.plan");
                Driver driver = drive(Sinks.class)) {
            change(driver, 1, ANN);
            change(driver, 1, null);

            assertThat(calls.all).containsExactlyInAnyOrder("save 1 ann@x", "strict 1 ann@x", "save 1 null");
            assertThat(logs.containing("is not told when one is deleted"))
                    .singleElement()
                    .asString()
                    .contains("'strict'");
            assertThat(driver.app().bean(Steps.class).plan())
                    .contains("Function 'save'\n    from users\n    takes rows\n    takes deletes");
        }
    }

    @Test
    void aLetterWhoseRowHasANewerVersionIsClosedAndNeverRunsEvenByForce() {
        try (Driver driver = drive(Sinks.class, "tributary.functions.strict.enabled=false")) {
            calls.broken = true;
            change(driver, 1, ANN);
            change(driver, 2, "{\"id\":2,\"email\":\"bo@x\"}");
            calls.broken = false;
            change(driver, 1, ANN.replace("ann@x", "new@x"));
            DeadLetters letters = driver.app().bean(DeadLetters.class);

            assertThat(letters.replay(
                            DeadLetterQuery.all(), ReplayOptions.defaults().dryRun()))
                    .isEqualTo(new ReplayReport(2, 1, Map.of(ReplayReport.SUPERSEDED, 1)));
            assertThat(letters.find(DeadLetterQuery.all())).hasSize(2);
            assertThat(letters.replay(
                                    DeadLetterQuery.all(),
                                    ReplayOptions.defaults().forced())
                            .superseded())
                    .isOne();

            assertThat(calls.all).containsExactly("save 1 new@x", "save 2 bo@x");
            assertThat(letters.find(DeadLetterQuery.all())).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aVersionThatComesJustBeforeTheRequestSupersedesItToo(int request) {
        try (Driver driver = drive(Sinks.class, "tributary.functions.strict.enabled=false")) {
            calls.broken = true;
            change(driver, 1, ANN);
            calls.broken = false;
            AtomicInteger requests = new AtomicInteger();
            topics.beforeRequest(() -> {
                if (requests.incrementAndGet() == request) {
                    change(driver, 1, ANN.replace("ann@x", "new@x"));
                }
            });

            assertThat(driver.app()
                            .bean(DeadLetters.class)
                            .replay(DeadLetterQuery.all(), ReplayOptions.defaults())
                            .superseded())
                    .isOne();
            assertThat(calls.all).containsExactly("save 1 new@x");
        }
    }

    @Test
    void aDeleteThatTheStepIsNotGivenSupersedesNothing() {
        try (Driver driver = drive(Sinks.class, "tributary.functions.save.enabled=false")) {
            calls.broken = true;
            change(driver, 1, ANN);
            change(driver, 1, null);
            calls.broken = false;
            DeadLetters letters = driver.app().bean(DeadLetters.class);

            assertThat(letters.replay(DeadLetterQuery.all(), ReplayOptions.defaults())
                            .skipped())
                    .containsOnlyKeys("its row has since expired or been deleted, so it must be forced");
            letters.replay(DeadLetterQuery.all(), ReplayOptions.defaults().forced());

            assertThat(calls.all).containsExactly("strict 1 ann@x");
        }
    }

    @Test
    void aKeyOfSeveralColumnsPassesAsItIsToAReaderThatWantsOne() {
        try (Driver driver = drive(Joined.class)) {
            driver.send("users", "{\"a\":1,\"b\":2}", ANN);

            assertThat(driver.pairs("emails")).containsExactly("{\"a\":1,\"b\":2}=ann@x");
        }
    }

    @Test
    void aCompactedRecordIsSupersededButOneThatHasExpiredNeedsForce() {
        try (Driver driver = drive(Sinks.class, "tributary.functions.strict.enabled=false")) {
            calls.broken = true;
            IntStream.rangeClosed(1, 3).forEach(id -> change(driver, id, ANN));
            calls.broken = false;
            topics.remove("users", 1, 1);
            DeadLetters letters = driver.app().bean(DeadLetters.class);

            ReplayReport report = letters.replay(DeadLetterQuery.all(), ReplayOptions.defaults());

            assertThat(report.superseded()).isOne();
            assertThat(report.skipped().keySet()).anyMatch(reason -> reason.endsWith("must be forced"));
            assertThat(letters.replay(
                                    DeadLetterQuery.all(),
                                    ReplayOptions.defaults().forced())
                            .replayed())
                    .isOne();
            assertThat(calls.all).containsExactly("save 3 ann@x", "save 1 ann@x");
        }
    }

    @Test
    void aNewKeyHoldsACurrentClaimantAndGoesWithTheLast() {
        try (Driver driver = drive(ByEmail.class)) {
            change(driver, 1, ANN);
            change(driver, 2, ANN.replace("1", "2"));
            change(driver, 2, null);
            change(driver, 1, ANN.replace("ann@x", "new@x"));
            change(driver, 1, null);

            assertThat(driver.pairs("by-email"))
                    .containsExactly(
                            "ann@x=id 1", "ann@x=id 2", "ann@x=id 1", "new@x=id 1", "ann@x=null", "new@x=null");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tributary.functions.by-email.on-delete=drop",
                "tributary.topics.by-email.kind=events",
                "tributary.topics.users.kind=Events",
                "spring.kafka.streams.properties.processing.guarantee=at_least_once"
            })
    void nothingIsRememberedWith(String setting) {
        try (Driver driver = App.offline(ByEmail.class)
                .with("tributary.topics.users.format=debezium", setting)
                .drive()) {
            change(driver, 1, ANN);
            change(driver, 1, null);

            assertThat(driver.pairs("by-email")).containsExactly("ann@x=id 1");
            assertThat(driver.app().bean(Steps.class).plan())
                    .doesNotContain("state ")
                    .contains("at least once");
        }
    }

    @Test
    void anUndeclaredKeyIsWrittenAsItsReaderWantsItAndARowThatMissesLeavesTheTotal() {
        try (Driver driver = drive(Joined.class)) {
            driver.send("teams", "a", "A");
            Stream.of(1, 2).forEach(id -> change(driver, id, ANN));
            driver.send("asks", new TestRecord<>(Serdes.Integer().serializer().serialize("", 2), Message.bytes("v")));
            assertThat(driver.read("answers")).extracting(Message::value).containsExactly("ann@x");

            change(driver, 1, ANN.replace("\"a\"", "null"));
            assertThat(driver.deadLetters()).isEmpty();
            change(driver, 2, ANN.replace("\"a\"", "\"unknown\""));

            assertThat(driver.deadLetters()).extracting(Message::reason).containsExactly("miss");
            assertThat(driver.pairs("sizes")).containsExactly("a=1", "a=2", "a=1", "a=null");
        }
    }

    @Test
    void anAggregateOnEventsIsRefused() {
        assertThat(App.offline(Joined.class)
                        .with("tributary.topics.users.kind=events")
                        .failure())
                .contains("'sizes' takes events");
    }

    @Test
    void aSiblingOfASealedTypeIsFilteredAndAnUnknownOneIsALetter() {
        try (Driver driver = App.offline(Deposits.class).drive()) {
            Stream.of(
                            "{\"@type\":\"Withdrawn\",\"amount\":7}",
                            "\uFEFF{\"amount\":8,\"x\":{\"@type\":\"Deposited\"},\"@type\":\"withdrawn\"}",
                            "{\"@type\":\"money.in\",\"amount\":1}",
                            "{\"amount\":2}",
                            "{\"@type\":\"Frozen\",\"amount\":9}")
                    .forEach(json -> driver.send("events", "k", json));

            assertThat(driver.pairs("deposits")).containsExactly("k=1", "k=2");
            assertThat(driver.app().stats("deposits").drops().byName()).containsEntry("filtered", 2L);
            assertThat(driver.deadLetters()).extracting(Message::reason).containsExactly("unreadable-record");
        }
    }

    private Driver drive(Class<?> beans, String... settings) {
        return topics.drive(App.offline(beans)
                .withBean(calls)
                .with("tributary.topics.users.format=debezium")
                .with(settings));
    }

    private static void change(Driver driver, int id, String row) {
        driver.send(
                "users",
                "{\"id\":" + id + "}",
                "{\"before\":null,\"after\":" + row + ",\"source\":{},\"op\":\"" + (row == null ? "d" : "u") + "\"}");
    }

    record User(int id, String email, String team) {}

    sealed interface Event {}

    @JsonTypeName("money.in")
    record Deposited(int amount) implements Event {}

    record Withdrawn(int amount) implements Event {}

    static final class Calls {
        final List<String> all = new ArrayList<>();
        boolean broken;

        void add(String sink, int id, User user) {
            Assert.state(!broken, "broken");
            all.add(sink + " " + id + " " + (user == null ? null : user.email()));
        }
    }

    static class Sinks {
        @Bean
        @StreamFunction(from = "users")
        BiConsumer<Integer, @Nullable User> save(Calls calls) {
            return (id, user) -> calls.add("save", id, user);
        }

        @Bean
        @StreamFunction(from = "users")
        BiConsumer<Integer, User> strict(Calls calls) {
            return (id, user) -> calls.add("strict", id, user);
        }
    }

    static class ByEmail {
        @Bean
        @StreamFunction(from = "users", newKey = "email", to = "by-email")
        Function<User, Login> byEmail() {
            return user -> new Login(user.email(), user.id());
        }

        @Bean
        Serde<Login> logins() {
            return Serdes.serdeFrom((topic, login) -> Message.bytes("id " + login.id()), (topic, bytes) -> null);
        }
    }

    record Login(String email, int id) {}

    static class Joined {
        @Bean
        @StreamFunction(from = "users", to = "emails")
        Function<User, String> slim() {
            return User::email;
        }

        @Bean
        @GlobalJoin(from = "asks", table = "emails", to = "answers")
        ValueJoinerWithStreamAndMappedKey<Integer, Integer, String, String, String> answer() {
            return (key, same, ask, email) -> email;
        }

        @Bean
        @GlobalJoin(from = "users", table = "teams", mappedKey = "team")
        ValueJoiner<User, String, User> withTeam() {
            return (user, team) -> user;
        }

        @Bean
        @TableAggregate(after = "withTeam", groupBy = "team", to = "sizes")
        TableAggregator<String, User, BigDecimal> sizes() {
            return TableAggregators.sum(user -> BigDecimal.ONE);
        }
    }

    static class Deposits {
        @Bean
        @StreamFunction(from = "events", to = "deposits")
        Function<Deposited, String> deposits() {
            return deposited -> String.valueOf(deposited.amount());
        }
    }
}
