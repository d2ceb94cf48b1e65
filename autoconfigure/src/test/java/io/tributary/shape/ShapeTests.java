package io.tributary.shape;

import static io.tributary.shape.Beans.offline;
import static io.tributary.shape.Beans.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.function.StreamFunction;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.topology.internal.shape.ResultShape;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.streams.KeyValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.support.GenericMessage;

class ShapeTests {
    @Test
    void aSinkHasRetriesAndDeadLetters() {
        try (Driver driver =
                offline("seen from=in retry.max-retries=1 retry.delay=1ms").drive()) {
            driver.send("in", "k", row("a", 1)).send("in", "k", row("a", 13));

            assertThat(driver.app().bean(Beans.class).sunk).containsExactly("1");
            assertThat(driver.deadLetters()).extracting(Message::value).containsExactly(row("a", 13));
            assertThat(driver.app().stats("seen").events().byName())
                    .containsEntry("in", 2L)
                    .containsEntry("out", 1L);
        }
    }

    @Test
    void anEmptyOptionalFiltersButStillReachesAStepThatTakesOne() {
        try (Driver driver =
                offline("maybe from=in to=out", "or-else after=maybe to=names").drive()) {
            driver.send("in", "k", row("a", 60)).send("in", "k", row("b", 1));

            assertThat(driver.pairs("out")).containsExactly("k=" + row("a", 60));
            assertThat(driver.pairs("names")).containsExactly("k=a", "k=none");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4})
    void allElementsGoOnOrNone(int concurrency) {
        try (Driver driver = offline(
                        "split from=in to=out new-key-mapper=keyAndGroup concurrency=" + concurrency,
                        "saved after=split")
                .drive()) {
            driver.send("in", "k", row("c!", 2)).send("in", "k", row("", 3)).send("in", "k", row("ab", 1));

            assertThat(driver.await("out", 2))
                    .extracting(Message::pair)
                    .containsExactly("k/a=" + row("a", 1), "k/b=" + row("b", 1));
            assertThat(driver.app().bean(Beans.class).sunk).containsExactly("k/a=1", "k/b=1");
            assertThat(driver.deadLetters())
                    .extracting(Message::reason, Message::value)
                    .containsExactly(tuple("unwritable-output", row("c!", 2)));
            assertThat(driver.app().stats("split").events().byName())
                    .containsEntry("in", 3L)
                    .containsEntry("out", 1L)
                    .containsEntry("published", 2L);
        }
    }

    @Test
    void aStreamWithoutEndIsADeadLetterAndIsClosed() {
        try (Driver driver = offline("endless from=in to=out").drive()) {
            driver.send("in", "k", row("a", 1));

            assertThat(driver.deadLetters())
                    .singleElement()
                    .matches(letter ->
                            letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE).contains("over 100000 elements"));
            assertThat(driver.app().bean(Beans.class).sunk).containsExactly("closed");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"routes=NL=nl,FR=fr", "routes[0]=NL=nl routes[1]=FR=fr", "routes.NL=nl routes.FR=fr"})
    void aValueWithNoRouteGoesToTheOutputOrIsADeadLetter(String routes) {
        for (String to : List.of(" to=rest", "")) {
            try (Driver driver =
                    offline("copy from=in route-by=group " + routes + to).drive()) {
                Stream.of("NL", "fr ", "DE", null).forEach(country -> driver.send("in", country, row(country, 1)));

                assertThat(driver.read("nl")).extracting(Message::key).containsExactly("NL");
                assertThat(driver.read("fr")).extracting(Message::key).containsExactly("fr ");
                assertThat(to.isEmpty() ? driver.deadLetters() : driver.read("rest"))
                        .extracting(Message::key)
                        .containsExactly("DE", null);
            }
        }
    }

    @Test
    void aDeadLetterBeyondARepartitionHasItsSourceRecordOrItsCoordinates() {
        try (Driver driver = offline("maybe from=in new-key=group", "labelled after=maybe wait-for=0s to=out")
                .drive()) {
            driver.send("in", "small", row("a", 60), "trace", "t")
                    .send("in", "keyless", row(null, 60))
                    .send("in", "large", row("g".repeat(280_000), 60));

            assertThat(driver.kafkas().producedTopicNames()).contains("app-labelled.input-repartition");
            assertThat(driver.deadLetters())
                    .extracting(
                            Message::key,
                            letter -> letter.header("trace"),
                            letter -> letter.header(DeadLetterHeaders.TRUNCATED),
                            letter -> letter.header(KafkaHeaders.DLT_ORIGINAL_TOPIC))
                    .containsExactly(
                            tuple("small", "t", null, "in"),
                            tuple("keyless", null, null, "in"),
                            tuple(null, null, "value,headers,key", "in"));
        }
    }

    @Test
    void aStepWithoutStateNeedsNoRepartition() {
        try (Driver driver = offline("maybe from=in new-key=group", "copy after=maybe to=out max-outage=1m")
                .drive()) {
            driver.send("in", "k", row("a", 60));

            assertThat(driver.pairs("out")).containsExactly("a=" + row("a", 60));
            assertThat(driver.kafkas().producedTopicNames()).noneMatch(topic -> topic.contains("repartition"));
        }
    }

    @Test
    void aStepThatFailsAfterAnAggregateStopsNothingAndNamesTheRow() {
        try (Driver driver = offline("sums from=in", "copy after=sums to=out").drive()) {
            driver.send("in", "k1", row("a", 10)).send("in", "k2", row("a", 3)).send("in", "k3", row("a", 1));

            assertThat(driver.pairs("out")).containsExactly("a=" + row("all", 10), "a=" + row("all", 14));
            assertThat(driver.deadLetters()).extracting(Message::pair).containsExactly("k2=" + row("a", 3));
        }
    }

    @Test
    void stepsFollowAHandlersEventsUnderTheEventsKeys() {
        try (Driver driver = offline("ledger from=commands", "sums after=ledger emit=latest", "saved after=sums")
                .drive()) {
            driver.send("commands", "k1", row("a", 1))
                    .send("commands", "k2", row("a", 2))
                    .run(Duration.ofSeconds(1));

            assertThat(driver.app().bean(Beans.class).sunk).containsExactly("a=2");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   copy from=in on-delete=drop;split after=copy to=out on-delete=pass | onDelete = PASS beside flatten
   large from=in on-delete=drop;copy after=large to=out new-key=group on-delete=pass | does not take rows
   copy from=in to=out new-key=grup | Use one of: amount, group
   copy from=in to=out flatten=true | Return an Iterable or a Stream
   copy from=in route-by=group | has routeBy, but no routes
   copy from=in routes=a=b | has routes, but no routeBy
   copy from=in route-by=group routes=a | names no topic
   copy from=in route-by=group routes=a=x,a=y | repeats a value
   copy from=in route-by=group routes=a=in | also the source of its chain
   seen from=in to=out | is a sink
   seen from=in on-delete=pass | BiConsumer
   seen from=in;copy after=seen to=out | has no results to pass on
   sums from=in | has no 'to', and nothing consumes it
   ledger from=in | has no 'events', and nothing consumes it
   copy from=in new-key=amount;saved after=copy | they are of type java.lang.Integer
   copy from=a to=b on-delete=pass;large from=b to=a on-delete=pass | would circle for ever: copy to large to copy
   """)
    void mistakesFailStartup(String steps, String message) {
        assertThat(offline(steps.split(";")).failure()).contains(message);
    }

    @Test
    void resultsThatAreSurelyMistakesAreWrittenAsJsonAndWarnedOf() {
        try (Logs logs = new Logs(ResultShape.class.getName());
                Driver driver = App.offline(Mistakes.class).drive()) {
            driver.send("in", "k", "v");

            assertThat(driver.pairs("streams")).containsExactly("k=[\"v\"]");
            assertThat(logs.containing("'pair' returns a KeyValue"))
                    .singleElement()
                    .asString()
                    .contains("newKey");
            assertThat(logs.containing("'stream' returns a Stream"))
                    .singleElement()
                    .asString()
                    .contains("flatten");
            assertThat(logs.containing("'message' returns a GenericMessage"))
                    .singleElement()
                    .asString()
                    .contains("Record<K, V>");
        }
    }

    static class Mistakes {
        @Bean
        @StreamFunction(from = "in", to = "pairs")
        Function<String, KeyValue<String, String>> pair() {
            return value -> KeyValue.pair(value, value);
        }

        @Bean
        @StreamFunction(from = "in", to = "streams")
        Function<String, Stream<String>> stream() {
            return Stream::of;
        }

        @Bean
        @StreamFunction(from = "in", to = "messages")
        Function<String, GenericMessage<String>> message() {
            return GenericMessage::new;
        }
    }
}
