package io.tributary.format;

import static io.tributary.format.Ledgers.item;
import static io.tributary.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.Bank;
import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.internal.HeaderSets;
import io.tributary.runtime.internal.StepStats;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.DriverTopics;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** What version 2 added to the formats: that it is still written so, and that it is read. */
class SecondFormatTests {

    private static final Map<String, String> TOPICS = Map.of(
            "moved", "-checked.input-repartition",
            "held", "-checked.waiting-changelog",
            "query", "-in-stock.waiting-changelog",
            "row", "-tallies.rows-changelog",
            "change", "-tallies.changes-repartition",
            "total", "-tallies.totals-changelog",
            "state", "-accounts.states-changelog",
            "claim", "-replays.app-lists-changelog");
    private static final Pattern REQUEST_ID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    @Test
    void keysValuesAndHeadersAreWrittenAsPinned() {
        DriverTopics topics = new DriverTopics();
        try (Driver driver = topics.drive(Ledgers.of(App.offline(Ledgers.class, Bank.class)))) {
            driver.send("app-rows", "r", item("a", 13))
                    .send("app-bank", "k", "{\"@type\":\"Deposit\",\"amount\":13}")
                    .send("app-wishes", "w", item("tea", 1))
                    .send("app-lists", "l", "[" + item("a", 13) + "," + item("b", 1) + "]", "h", "v");
            settle(driver);
            Map<String, String> written = new TreeMap<>();
            topics.all("app.dead-letters").forEach(letter -> {
                String name = "letter." + HeaderSets.text(letter.headers(), DeadLetterHeaders.STEP);
                written.put(name, HeaderSets.text(letter.headers(), DeadLetterHeaders.TRAIL));
            });
            driver.app().bean(Ledgers.class).mended = true;
            driver.app().bean(DeadLetters.class).replay(DeadLetterQuery.all().step("checked"));
            settle(driver);

            TOPICS.forEach((name, topic) -> add(written, name, topics.all("app" + topic)));
            add(written, "request", topics.all("app.replays.app-lists"));
            add(written, "closing", topics.all("app.closed-letters"));

            Map<Object, Object> expected = Pinned.SECOND.all();
            expected.keySet().removeIf(name -> name.toString().startsWith("direct."));
            // The note on a row has since gained a field at its end, where the second release stops reading.
            String note = "01000000046a736f6e0000000000000000";
            expected.replaceAll(
                    (name, value) -> value.toString().replace("00000011" + note, "00000015" + note + "00000003"));
            assertThat(written).isEqualTo(expected);
        }
    }

    /** Held records are read only when a task opens, so this takes a broker. */
    @Test
    void pinnedRecordsAreTakenUpFromTheirTopics() {
        Kafka kafka = Kafka.shared();
        try (App app = Ledgers.of(App.on(kafka, Ledgers.class, Bank.class))) {
            List<String> sources =
                    Stream.of("lists", "wishes", "rows", "bank").map(app::topic).toList();
            kafka.create(1, sources.toArray(String[]::new));
            app.start().awaitRunning().close();
            Stream.of("moved0", "moved2", "held1", "held2", "query0", "row0", "total0", "state0")
                    .forEach(name -> kafka.send(new ProducerRecord<>(
                            app.id() + TOPICS.get(name.replaceAll("\\d", "")),
                            Pinned.SECOND.bytes(name + ".key"),
                            Pinned.SECOND.bytes(name + ".value"))));
            kafka.send(app.topic("stock"), "s", item("tea", 7));
            kafka.send(app.topic("rows"), "r", item("a", 2));

            app.with("spring.kafka.streams.state-dir=" + Scratch.directory(), "ledgers.mended=true")
                    .start();

            assertThat(kafka.await(app.topic("checked"), 4))
                    .extracting(Message::pair)
                    .containsExactlyInAnyOrder(
                            "a=" + item("a", 13), "a=" + item("a", 13), "a=" + item("a", 13), "b=" + item("b", 1));
            assertThat(kafka.await(app.topic("granted"), 1))
                    .extracting(Message::pair)
                    .containsExactly("w=" + item("tea", 7));
            assertThat(kafka.await(app.topic("sums"), 1))
                    .extracting(Message::pair)
                    .containsExactly("a=" + item("sum", 2));
            assertThat(Bank.client(app, app.id()).send("k", new Bank.Look()).join())
                    .isEqualTo(new Bank.Account(13));
        }
    }

    /** The clock moves once, so that no stored time depends on how long a call took. */
    private static void settle(Driver driver) {
        StepStats stats = driver.app().stats("checked");
        eventually(() -> assertThat(stats.inFlight().sum()).isZero());
        driver.advance(Duration.ofSeconds(1));
        assertThat(stats.held().sum()).isZero();
    }

    /** Tombstones come in the order in which calls end, and a request has a random id. */
    private static void add(Map<String, String> written, String name, List<ConsumerRecord<byte[], byte[]>> records) {
        List<ConsumerRecord<byte[], byte[]>> values =
                records.stream().filter(record -> record.value() != null).toList();
        assertThat(values).as(name).isNotEmpty();
        for (int index = 0; index < values.size(); index++) {
            written.put(name + index + ".key", hex(values.get(index).key()));
            written.put(name + index + ".value", hex(values.get(index).value()));
        }
    }

    private static String hex(byte[] bytes) {
        return HexFormat.of()
                .formatHex(REQUEST_ID
                        .matcher(new String(bytes, ISO_8859_1))
                        .replaceAll("x".repeat(36))
                        .getBytes(ISO_8859_1));
    }
}
