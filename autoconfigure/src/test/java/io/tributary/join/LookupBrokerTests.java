package io.tributary.join;

import static io.tributary.join.Lookups.json;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.runtime.internal.StepStats;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Flights;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LookupBrokerTests {
    private final Kafka kafka = Kafka.shared();

    @Test
    void anIndexIsAddedToAStoredTableServesParkedRecordsAndFollowsAReCreatedTopic() {
        try (Logs logs = new Logs("io.tributary.table");
                App app = Lookups.app(App.on(kafka, Lookups.One.class), "mapped-key=name", "wait-for=1h")
                        .start()) {
            kafka.send(app.topic("rows"), "1", json(Lookups.Row.named("1", "ada")));
            Stream.of("ada", "eve")
                    .forEach(name -> kafka.send(app.topic("in"), name, json(new Lookups.Ask(name, null, null))));
            app.bean(GlobalTables.class)
                    .table(app.topic("rows"), byte[].class, Lookups.Row.class)
                    .awaitCurrent(Duration.ofSeconds(30));
            eventually(() -> assertThat(app.stats("find").held().sum()).isEqualTo(2));
            app.close();

            Lookups.app(app, "row-key=name").start();
            assertThat(kafka.await(app.topic("out"), 1))
                    .extracting(Message::value)
                    .containsExactly("ada>1");
            assertThat(logs.containing("Loaded table '" + app.topic("rows") + "': 0 rows read"))
                    .hasSize(2);

            kafka.delete(app.topic("rows"));
            kafka.create(2, app.topic("rows"));
            try (Kafka fresh = new Kafka(kafka.address())) {
                fresh.send(app.topic("rows"), "2", json(Lookups.Row.named("2", "eve")));
            }
            assertThat(kafka.await(app.topic("out"), 2))
                    .extracting(Message::value)
                    .contains("eve>2");
            assertThat(app.bean(GlobalTables.class)
                            .table(app.topic("rows"), byte[].class, Lookups.Row.class)
                            .index("name", String.class)
                            .find("ada"))
                    .isEmpty();
        }
    }

    @Test
    void theLookupsOnRealFlightsEqualSqlitesAnswers() {
        JsonNode expected = JsonMapper.shared().readTree(Flights.folder().resolve("expected-lookups-january.json"));
        try (App app = App.on(kafka, Weathers.class)) {
            Map.of(
                            "weather",
                            "weather-january.tsv.gz",
                            "departures",
                            "departures-january.tsv.gz",
                            "planes",
                            "planes.tsv",
                            "flights",
                            "flights-january.tsv.gz")
                    .forEach((topic, file) -> {
                        kafka.create(2, app.topic(topic));
                        kafka.sendAll(Flights.lines(file).stream()
                                .map(line -> Message.record(app.topic(topic), line[0], line[1])));
                    });
            app.start();

            for (String join : List.of("latestWeather", "weatherOfThatHour")) {
                assertThat(results(app, join, expected.at("/" + join + "/matched"))
                                .getSum())
                        .isEqualTo(expected.at("/" + join + "/sumOfHundredthsF").asLong());
                eventually(() -> assertThat(app.stats(join).events().get(StepStats.Event.MISS))
                        .isEqualTo(expected.at("/" + join + "/missed").asLong()));
            }
            LongSummaryStatistics lists = results(app, "models", expected.at("/planesOfTheSameModel/flights"));
            assertThat(lists.getSum())
                    .isEqualTo(
                            expected.at("/planesOfTheSameModel/sumOfListSizes").asLong());
            assertThat(lists.getMax())
                    .isEqualTo(expected.at("/planesOfTheSameModel/longestList").asLong());
        }
    }

    private LongSummaryStatistics results(App app, String topic, JsonNode count) {
        return kafka.await(app.topic(topic), count.asInt()).stream()
                .mapToLong(result -> Long.parseLong(result.value()))
                .summaryStatistics();
    }

    static class Weathers {
        @Bean
        @GlobalJoin(
                from = "${app}-departures",
                table = "${app}-weather",
                mappedKey = "origin",
                rowKey = "origin",
                at = "scheduled",
                validFrom = "from",
                to = "${app}-latestWeather")
        ValueJoiner<Departure, Weather, String> latestWeather() {
            return (departure, weather) -> String.valueOf(weather.hundredthsF());
        }

        @Bean
        @GlobalJoin(
                from = "${app}-departures",
                table = "${app}-weather",
                mappedKey = "origin",
                rowKey = "origin",
                at = "scheduled",
                validFrom = "from",
                validUntil = "until",
                to = "${app}-weatherOfThatHour")
        ValueJoiner<Departure, Weather, String> weatherOfThatHour() {
            return latestWeather();
        }

        @Bean
        @GlobalJoin(from = "${app}-flights", table = "${app}-planes", mappedKey = "tailnum", onMiss = OnMiss.DROP)
        ValueJoiner<Flights.Flight, Flights.Plane, Flights.Plane> plane() {
            return (flight, plane) -> plane;
        }

        @Bean
        @GlobalJoin(
                after = "plane",
                table = "${app}-planes",
                mappedKey = "model",
                rowKey = "model",
                to = "${app}-models")
        ValueJoiner<Flights.Plane, List<Flights.Plane>, String> sameModel() {
            return (plane, all) -> String.valueOf(all.size());
        }
    }

    record Departure(String origin, Instant scheduled) {}

    record Weather(String origin, Instant from, Instant until, int hundredthsF) {}
}
