package io.tributary.aggregate;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.Flights;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class AggregateBrokerTests {

    private final Kafka kafka = Kafka.shared();

    @Test
    void aircraftByLastDestinationGivesTheKnownFigures() {
        JsonNode expected = Flights.expected().get("aircraftByLastDestination");
        try (App app = App.on(kafka, ByDestination.class).streams("num.stream.threads=2")) {
            kafka.create(4, app.topic("aircraft"));
            kafka.sendAll(Flights.lines("flights-january.tsv.gz").stream()
                    .map(line -> Message.record(
                            app.topic("aircraft"),
                            JsonMapper.shared()
                                    .readValue(line[1], Flights.Flight.class)
                                    .tailnum(),
                            line[1])));
            app.start();

            eventually(() -> {
                Map<String, String> table = Message.latest(kafka.read(app.topic("destinations")));
                assertThat(table.values().stream().filter(Objects::isNull)).hasSize(12);
                table.values().removeIf(Objects::isNull);
                assertThat(table)
                        .hasSize(82)
                        .allSatisfy((destination, total) ->
                                assertThat(JsonMapper.shared().readTree(total)).isEqualTo(expected.get(destination)));
            });
        }
    }

    @Test
    void latestArrivesOnAnIdleTopicAndAfterARestartWithoutState() {
        try (App app = App.on(kafka, Trades.class)
                .with(
                        "tributary.aggregates.account-totals.emit=latest",
                        "tributary.aggregates.account-totals.interval=1h")
                .start()) {
            kafka.send(app.topic("trades"), "t1", Trades.trade("a", 1));
            kafka.send(app.topic("trades"), "t2", Trades.trade("a", 2));
            eventually(
                    () -> assertThat(app.stats("accountTotals").calls().sum()).isEqualTo(2));
            app.close();
            assertThat(kafka.read(app.topic("totals"))).isEmpty();

            app.with(
                            "spring.kafka.streams.state-dir=" + Scratch.directory(),
                            "tributary.aggregates.account-totals.interval=300ms")
                    .start();
            assertThat(kafka.await(app.topic("totals"), 1))
                    .extracting(Message::pair)
                    .containsExactly("a=" + Trades.totals(2, 3));
            kafka.send(app.topic("trades"), "t1", null);
            assertThat(kafka.await(app.topic("totals"), 2).get(1).value()).isEqualTo(Trades.totals(1, 2));
        }
    }

    @Test
    void aHeldGroupIsNamedInHealthAndGoesOnInOrderWithMendedCode() throws Exception {
        App app = App.on(kafka, Trades.class)
                .complete()
                .with("management.endpoint.health.show-details=always", "tributary.topics.${app}-trades.partitions=1");
        try (app) {
            app.start();
            kafka.send(app.topic("trades"), "t1", Trades.trade("a", 13));
            kafka.send(app.topic("trades"), "t1", Trades.trade("a", 2));
            kafka.send(app.topic("trades"), "t2", Trades.trade("b", 5));
            kafka.await(app.topic("totals"), 1);
            eventually(
                    () -> assertThat(app.get("/actuator/health").body()).contains("heldGroups", "\"a\":\"unlucky\""));
            assertThat(app.probes()).containsExactly(200, 200);
        }
        try (App mended = App.on(kafka, app.id(), Mended.class).start()) {
            assertThat(kafka.await(mended.topic("totals"), 3))
                    .filteredOn(total -> total.key().equals("a"))
                    .extracting(Message::value)
                    .containsExactly(Trades.totals(1, 13), Trades.totals(1, 2));
        }
    }

    static class Mended {
        @Bean
        @TableAggregate(from = "${app}-trades", groupBy = "accountId", to = "${app}-totals")
        TableAggregator<String, Trades.Trade, Trades.Totals> accountTotals() {
            return TableAggregator.of(
                    () -> Trades.Totals.ZERO,
                    (all, one) -> new Trades.Totals(all.count() + 1, all.sum() + one.amount()),
                    Trades.Totals::minus);
        }
    }

    record Fleet(int count, int distance) {}

    static class ByDestination {
        @Bean
        @TableAggregate(from = "${app}-aircraft", groupBy = "dest", to = "${app}-destinations")
        TableAggregator<String, Flights.Flight, Fleet> byDestination() {
            return TableAggregator.of(
                    () -> new Fleet(0, 0),
                    (fleet, flight) -> new Fleet(fleet.count() + 1, fleet.distance() + flight.distance()),
                    (fleet, flight) -> new Fleet(fleet.count() - 1, fleet.distance() - flight.distance()));
        }
    }
}
