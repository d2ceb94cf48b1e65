package io.tributary.aggregate;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.Deduplicate;
import io.tributary.testing.App;
import io.tributary.testing.Flights;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.json.JsonMapper;

@Tag("faults")
class EventsBrokerTests {

    private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

    private final Kafka kafka = Kafka.shared();
    private final String id = Kafka.unique("events");

    /** Each flight is sent twice, to whichever partition of two topics. */
    @ParameterizedTest
    @ValueSource(strings = {"live", "backlog", "killed"})
    void departuresByHourAndByLocalDayEqualARecomputation(String how) {
        List<Departure> departures = departures();
        Random random = new Random(7);
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        Stream.concat(departures.stream(), departures.stream())
                .forEach(one -> records.add(new ProducerRecord<>(
                        id + (random.nextBoolean() ? "-a" : "-b"),
                        random.nextInt(2),
                        Message.bytes(one.id()),
                        JsonMapper.shared().writeValueAsBytes(one))));
        Collections.shuffle(records, random);
        kafka.create(2, id + "-a");
        kafka.create(3, id + "-b", id + "-hours", id + "-days");
        kafka.sendAll(how.equals("live") ? Stream.empty() : records.stream());
        if (how.equals("killed")) {
            try (Jvm doomed = new Jvm(
                    "events",
                    System.getProperty("java.class.path"),
                    List.of("-Xmx256m", "-XX:TieredStopAtLevel=1"),
                    Departures.class.getName(),
                    Stream.of(
                                    "app=" + id,
                                    "spring.application.name=" + id,
                                    "spring.main.web-application-type=none",
                                    "spring.kafka.bootstrap-servers=" + kafka.address(),
                                    "spring.kafka.streams.state-dir=" + Scratch.directory(),
                                    "spring.kafka.streams.properties.session.timeout.ms=6000",
                                    "spring.kafka.streams.properties.heartbeat.interval.ms=1000")
                            .map(setting -> "--" + setting)
                            .toList())) {
                eventually(() -> assertThat(kafka.read(id + "-hours")).isNotEmpty());
                doomed.signal("KILL");
            }
        }
        try (App app = App.on(kafka, id, Departures.class)
                .with("tributary.errors.replay=true")
                .start()) {
            kafka.sendAll(how.equals("live") ? records.stream() : Stream.empty());

            eventually(() -> assertThat(totals("hours"))
                    .isEqualTo(counts(departures, time -> time.truncatedTo(ChronoUnit.HOURS))));
            eventually(() -> assertThat(totals("days"))
                    .isEqualTo(counts(departures, time -> time.truncatedTo(ChronoUnit.DAYS))));
            assertThat(kafka.await(app.deadLetters(), 2))
                    .extracting(Message::key)
                    .containsOnly("timeless");
            if (how.equals("backlog")) {
                assertThat(kafka.read(id + "-days"))
                        .as("one final total for each day")
                        .hasSameSizeAs(totals("days").keySet());
            }
        }
    }

    @Test
    void aBacklogIsTakenBeforeItsWindowsAndIdsAreForgotten() {
        kafka.create(3, id + "-payments");
        App app = Payments.spending(
                        App.on(kafka, id, Payments.class, Once.class),
                        "after=once",
                        "window=1h",
                        "at=paidAt",
                        "keep=4s")
                .with("tributary.deduplicates.once.within=4s");
        try (app) {
            app.start();
            pay(0, "first");
            kafka.await(id + "-spend", 1);
        }
        pay(1, "first");
        IntStream.range(0, 30).forEach(number -> pay(number % 3, "p" + number / 3));
        Waits.steadily(
                Duration.ofSeconds(4),
                () -> assertThat(kafka.read(id + "-spend")).hasSize(1));
        try (app) {
            app.start();

            assertThat(kafka.await(id + "-spend", 11)
                            .get(10)
                            .json()
                            .get("value")
                            .asInt())
                    .isEqualTo(11);
            Waits.steadily(
                    Duration.ofSeconds(7),
                    () -> assertThat(kafka.read(app.deadLetters())).isEmpty());
            pay(0, "late");
            assertThat(kafka.await(app.deadLetters(), 1))
                    .extracting(Message::reason)
                    .containsExactly("late");
        }
    }

    @Test
    void aBacklogOfRecentEventsEndsAsLiveTrafficWould() {
        Instant first = Instant.now().minus(Duration.ofHours(2));
        kafka.create(1, id + "-payments");
        BiConsumer<Instant, String> write = (at, payment) ->
                kafka.send(new ProducerRecord<>(id + "-payments", 0, at.toEpochMilli(), null, Message.bytes(payment)));
        write.accept(first, Payments.payment("", "a", 1, first.plus(Duration.ofDays(999))));
        write.accept(first.plusSeconds(3_600), Payments.payment("", "a", 2, first.plusSeconds(3_600)));
        write.accept(Instant.now(), Payments.payment("", "a", 4, first.plusSeconds(3_660)));
        try (App app = Payments.spending(App.on(kafka, id, Payments.class), "last=10m", "at=paidAt")
                .start()) {
            assertThat(kafka.await(app.topic("spend"), 3))
                    .extracting(Message::value)
                    .containsExactly("1", "2", "4");
        }
    }

    private void pay(int partition, String payment) {
        kafka.send(new ProducerRecord<>(
                id + "-payments", partition, null, Message.bytes(Payments.payment(payment, "a", 1, Payments.NOON))));
    }

    /** The data has days and no times, so those are made up from each flight's number. Some flights are moved to the changes of the clock. */
    private static List<Departure> departures() {
        List<Departure> all = new ArrayList<>();
        for (String[] line : Flights.lines("flights-january.tsv.gz")) {
            Flights.Flight flight = JsonMapper.shared().readValue(line[1], Flights.Flight.class);
            LocalDate day = all.size() % 50 > 1
                    ? LocalDate.parse(flight.date())
                    : all.size() % 50 == 0 ? LocalDate.of(2013, 3, 10) : LocalDate.of(2013, 11, 3);
            all.add(new Departure(
                    line[0],
                    flight.origin(),
                    day.atStartOfDay(NEW_YORK).toInstant().plus(Duration.ofMinutes(flight.number() % 1_500))));
        }
        all.add(new Departure("future", "JFK", Instant.parse("2999-01-01T00:00:00Z")));
        all.add(new Departure("timeless", "JFK", null));
        return all;
    }

    private static Map<String, Long> counts(List<Departure> departures, UnaryOperator<ZonedDateTime> period) {
        return departures.stream()
                .filter(one -> one.at() != null && !one.id().equals("future"))
                .collect(Collectors.groupingBy(
                        one -> one.origin() + " "
                                + period.apply(one.at().atZone(NEW_YORK)).toInstant(),
                        Collectors.counting()));
    }

    private Map<String, Long> totals(String topic) {
        return kafka.read(id + "-" + topic).stream()
                .filter(total -> !total.value().contains("2999-"))
                .collect(Collectors.toMap(
                        total -> total.key() + " " + total.json().get("start").asString(),
                        total -> total.json().get("value").asLong(),
                        (earlier, later) -> later));
    }

    record Departure(String id, String origin, Instant at) {}

    static class Once {
        @Bean
        @Deduplicate(from = "${app}-payments", within = "1h")
        Function<Payments.Payment, String> once() {
            return Payments.Payment::id;
        }
    }

    static class Departures {
        public static void main(String[] arguments) {
            SpringApplication.run(
                    new Class<?>[] {Boot.class, Departures.class},
                    Stream.concat(Stream.of(arguments), Stream.of("--tributary.errors.replay=true"))
                            .toArray(String[]::new));
        }

        @Bean
        @Deduplicate(from = "${app}-a, ${app}-b", within = "1h")
        Function<Departure, String> once() {
            return Departure::id;
        }

        @Bean
        @EventAggregate(
                after = "once",
                groupBy = "origin",
                window = "1h",
                at = "at",
                zone = "America/New_York",
                emit = Emit.LATEST,
                interval = "200ms",
                to = "${app}-hours")
        TableAggregator<String, Departure, Long> byHour() {
            return TableAggregators.count();
        }

        @Bean
        @EventAggregate(
                after = "once",
                groupBy = "origin",
                window = "1d",
                at = "at",
                zone = "America/New_York",
                emit = Emit.FINAL,
                to = "${app}-days")
        TableAggregator<String, Departure, Long> byDay() {
            return TableAggregators.count();
        }
    }

    @EnableAutoConfiguration
    static class Boot {}
}
