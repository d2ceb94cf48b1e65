package io.tributary.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tributary.aggregate.Trades;
import io.tributary.command.CommandHeaders;
import io.tributary.command.Desk;
import io.tributary.command.internal.OutboxEntry;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.support.KafkaHeaders;

/** What version 1 writes, and that it is read. */
class FormatTests {

    private static final String[] COMMAND = {
        KafkaHeaders.REPLY_TOPIC,
        "tributary.responses.a",
        KafkaHeaders.CORRELATION_ID,
        "c",
        CommandHeaders.COMMAND_ID,
        "id"
    };
    private static final Map<String, String> TOPICS = Map.of(
            "parked", "app-with-product.waiting-changelog",
            "row", "app-account-totals.rows-changelog",
            "change", "app-account-totals.changes-repartition",
            "total", "app-account-totals.totals-changelog",
            "due", "app-account-totals.due-changelog",
            "command", "app-desk.commands-changelog",
            "route", "app-response_router-changelog",
            "outbox", "app.outbox",
            "dead-letter", "app.dead-letters");

    private final App app = App.offline(Shop.class, Trades.class, Desk.class)
            .with(
                    "tributary.joins.with-product.wait-for=1h",
                    "tributary.aggregates.account-totals.emit=latest",
                    "tributary.responses.routing=mapping");

    @Test
    void namesKeysValuesAndHeadersAreWrittenAsPinned() {
        try (Driver driver = app.drive()) {
            driver.send("app-customers", "c1", Shop.ADA)
                    .send("app-orders", "o1", Shop.order("c1"), "h", "v")
                    .send("app-orders", "o2", Shop.order("c2"));
            driver.send("app-trades", "t1", Trades.trade("a", 5)).send("app-commands", "k", Desk.ask("hello"), COMMAND);
            driver.send("tributary.response-mappings", "waiting", "tributary.responses.a")
                    .send("tributary.shared-responses", "answered", "done");

            Map<String, String> written = new TreeMap<>();
            TOPICS.forEach((name, topic) -> {
                List<TestRecord<byte[], byte[]>> records = driver.records(topic);
                assertThat(records).as(topic).isNotEmpty();
                for (int index = 0; index < records.size(); index++) {
                    TestRecord<byte[], byte[]> record = records.get(index);
                    written.put(name + index + ".key", HexFormat.of().formatHex(record.key()));
                    written.put(name + index + ".value", HexFormat.of().formatHex(record.value()));
                    if (!topic.endsWith("changelog")) {
                        String stem = name + index + ".header.";
                        record.headers()
                                .forEach(header -> written.put(
                                        stem + header.key(),
                                        Bytes.wrap(header.value()).toString().replace("\\x", "%")));
                    }
                }
            });
            // Rows and their changes have since gained notes at their end, where the first release stops reading.
            Map<Object, Object> expected = Pinned.FIRST.all();
            String note = "00000011" + "01" + "00000000".repeat(3) + "00000003";
            expected.put("row0.value", expected.get("row0.value") + note);
            expected.put("change0.value", expected.get("change0.value") + "ffffffff" + note);
            assertThat(written).isEqualTo(expected);
        }
    }

    @Test
    void pinnedStoresAreRead() {
        try (Driver driver = app.drive()) {
            Map.of(
                            "row0",
                            "account-totals.rows",
                            "total0",
                            "account-totals.totals",
                            "due0",
                            "account-totals.due",
                            "command0",
                            "desk.commands",
                            "route0",
                            "response_router",
                            "route1",
                            "response_router")
                    .forEach((name, store) -> {
                        driver.send("app-orders", "gives the stores a record context", null);
                        driver.kafkas()
                                .getKeyValueStore(store)
                                .put(Pinned.FIRST.bytes(name + ".key"), Pinned.FIRST.bytes(name + ".value"));
                    });

            driver.advance(Duration.ofSeconds(1));
            driver.send("app-trades", "t1", Trades.trade("a", 6)).advance(Duration.ofSeconds(1));
            driver.send(
                            "app-account-totals.changes-repartition",
                            new TestRecord<>(Pinned.FIRST.bytes("change0.key"), Pinned.FIRST.bytes("change0.value")))
                    .advance(Duration.ofSeconds(1));
            assertThat(driver.read("app-totals"))
                    .extracting(Message::value)
                    .containsExactly(Trades.totals(1, 5), Trades.totals(1, 6), Trades.totals(2, 11));

            driver.send("app-commands", "k", Desk.ask("another"), COMMAND)
                    .send("tributary.shared-responses", "waiting", "late")
                    .send("tributary.response-mappings", "answered", "b");
            assertThat(driver.records("app.outbox"))
                    .extracting(record ->
                            Message.text(OutboxEntry.fromBytes(record.value()).value()))
                    .containsExactly("{\"text\":\"hello\",\"call\":1}", "late", "done");
            assertThat(OutboxEntry.fromBytes(Pinned.FIRST.bytes("outbox0.value")))
                    .extracting(OutboxEntry::topic, OutboxEntry::partition)
                    .containsExactly("tributary.responses.a", -1);
        }
    }

    @Test
    void aLaterVersionIsRefusedByName() {
        assertThatThrownBy(() -> OutboxEntry.fromBytes(new byte[] {2}))
                .hasMessageContaining("outbox entry has format version 2");
    }

    @Test
    void aRaisedVersionIsWrittenAndStillReadsTheEarlierOne() {
        StoredFormat raised = new StoredFormat("outbox entry", 2);

        assertThat(raised.writer().toBytes()).containsExactly(2);
        assertThat(raised.reader(Pinned.FIRST.bytes("outbox0.value")).text()).isEqualTo("tributary.responses.a");
    }
}
