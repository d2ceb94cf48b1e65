package io.tributary.join;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.testing.App;
import io.tributary.testing.Flights;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class FlightsBrokerTests {

    @Test
    void januaryGivesTheKnownFigures() {
        JsonNode expected = Flights.expected();
        Kafka kafka = Kafka.shared();
        try (App app = App.on(kafka, Flights.class).streams("num.stream.threads=2")) {
            Flights.loadTables(kafka, app.topic(""));
            kafka.create(4, app.topic("flights"));
            kafka.sendAll(Flights.lines("flights-january.tsv.gz").stream()
                    .map(line -> Message.record(app.topic("flights"), line[0], line[1])));
            app.start();

            List<Flights.Enriched> enriched = kafka.await(app.topic("enriched"), 26_324).stream()
                    .map(message -> JsonMapper.shared().readValue(message.value(), Flights.Enriched.class))
                    .toList();
            List<Message> letters = kafka.await(app.deadLetters(), 680);

            Map<String, Long> figures = Map.of(
                    "flights", (long) enriched.size() + letters.size(),
                    "enriched", (long) enriched.size(),
                    "enrichedWithNullTailnum",
                            enriched.stream()
                                    .filter(one -> one.flight().tailnum() == null)
                                    .count(),
                    "enrichedWithUnknownPlane",
                            enriched.stream()
                                    .filter(one -> one.flight().tailnum() != null && one.seats() == null)
                                    .count(),
                    "sumOfSeats",
                            enriched.stream()
                                    .mapToLong(one -> requireNonNullElse(one.seats(), 0))
                                    .sum(),
                    "sumOfDestMinusOriginAltitude",
                            enriched.stream().mapToLong(Flights.Enriched::climb).sum());
            figures.forEach((name, figure) ->
                    assertThat(figure).as(name).isEqualTo(expected.get(name).asLong()));
            Map<String, Integer> unknown = new HashMap<>();
            letters.forEach(letter -> unknown.merge(letter.header(DeadLetterHeaders.MAPPED_KEY), 1, Integer::sum));
            assertThat(JsonMapper.shared().<JsonNode>valueToTree(unknown))
                    .isEqualTo(expected.get("unknownDestination"));
            assertThat(letters)
                    .allMatch(letter -> letter.header(DeadLetterHeaders.STEP).equals("withDestination"));
        }
    }
}
