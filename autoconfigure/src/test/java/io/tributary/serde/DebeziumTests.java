package io.tributary.serde;

import static io.tributary.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tributary.join.GlobalJoin;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class DebeziumTests {

    private static final List<Customers.Customer> DATABASE = List.of(
            customer(1, "Harbour Cafe", "1500.50", true, "1990-05-17", "2026-01-02T03:04:05.123456Z"),
            customer(2, "Market Stall", "250.75", true, "1985-12-01", "2026-02-03T10:00:00Z"),
            customer(5, "New Deli", "99.99", true, "2000-02-29", "2026-05-06T13:14:15.5Z"),
            customer(30, "Old Mill", "0.00", false, null, "2026-03-04T11:30:00Z"));

    @ParameterizedTest
    @ValueSource(strings = {"envelope-schemas", "unwrap-schemas", "unwrap-plain-tuned"})
    void aCaptureGivesTheDatabasesRowsAndTotals(String capture) throws IOException {
        try (Driver driver = replay(capture, "format=debezium")) {
            assertThat(driver.read("app-joined"))
                    .extracting(joined -> JsonMapper.shared().readValue(joined.value(), Customers.Customer.class))
                    .isEqualTo(DATABASE);
            assertThat(driver.deadLetters())
                    .extracting(Message::key, Message::reason)
                    .containsExactly(tuple("3", "miss"), tuple("4", "miss"));
            assertThat(Message.latest(driver.read("app-credit"))).isEqualTo(Map.of("true", "1851.24", "false", "0"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"envelope-plain", "unwrap-plain", "unwrap-plain-rewrite"})
    void aCaptureWithoutAScaleOrAUnitNamesTheSettingAndStillDeletes(String capture) throws IOException {
        record Undated(int id, LocalDate birthDate, Instant createdAt) {}
        try (Driver driver = replay(capture, "format=debezium")) {
            assertThat(driver.read("app-joined")).isEmpty();
            assertThat(driver.read("app-credit")).isEmpty();
            assertThat(driver.deadLetters().stream()
                            .filter(letter -> !letter.reason().equals("miss")))
                    .hasSize(4 + 7)
                    .allMatch(letter -> letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE)
                            .matches(".*'creditLimit'.*decimal.handling.mode=string.*"));
            assertThatThrownBy(() -> driver.app()
                            .bean(GlobalTables.class)
                            .table("table", Integer.class, Undated.class)
                            .find(1))
                    .hasMessageContainingAll("'createdAt'", "epoch-unit", "time.precision.mode");
        }
        try (Driver driver = replay(capture, "format=debezium", "epoch-unit=micros")) {
            GlobalTable<Integer, Undated> table =
                    driver.app().bean(GlobalTables.class).table("table", Integer.class, Undated.class);
            assertThat(IntStream.rangeClosed(1, 30).boxed().flatMap(id -> table.find(id).stream()))
                    .isEqualTo(DATABASE.stream()
                            .map(row -> new Undated(row.id(), row.birthDate(), row.createdAt()))
                            .toList());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"envelope-schemas", "envelope-plain", "unwrap-schemas", "unwrap-plain", "unwrap-plain-rewrite"})
    void withoutTheFormatNothingWrongIsPublished(String capture) throws IOException {
        try (Driver driver = replay(capture)) {
            assertThat(driver.read("app-joined")).isEmpty();
            assertThat(driver.read("app-credit")).allMatch(total -> total.value() == null);
            assertThat(driver.deadLetters())
                    .filteredOn(letter -> letter.reason().equals("miss"))
                    .hasSize(6)
                    .allMatch(letter -> letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE)
                            .contains("tributary.topics[table].format"));
        }
    }

    @Test
    void aSchemaDecidesDecimalsAndTimesAtAnyDepth() {
        record Row(
                BigDecimal any,
                List<BigDecimal> prices,
                Map<Integer, LocalDate> days,
                LocalTime opens,
                Duration took,
                LocalDateTime at) {}
        String fields = "{'field':'any','name':'io.debezium.data.VariableScaleDecimal'},"
                + "{'field':'prices','items':{'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'1'}}},"
                + "{'field':'days','keys':{},'values':{'name':'org.apache.kafka.connect.data.Date'}},"
                + "{'field':'opens','name':'io.debezium.time.MicroTime'},{'field':'took','name':'io.debezium.time.MicroDuration'},"
                + "{'field':'at','name':'org.apache.kafka.connect.data.Timestamp'}";
        try (Reading topic = new Reading("format=debezium", "epoch-unit=seconds")) {
            assertThat(
                            topic.value(
                                    Row.class,
                                    "{'schema':{'type':'struct','fields':[" + fields
                                            + "]},'payload':{'any':{'scale':2,'value':'Akoi'},'prices':['/w==',2.5],'days':[[7,1]],'opens':3600000000,'took':1500000,'at':1000}}"))
                    .isEqualTo(new Row(
                            new BigDecimal("1500.50"),
                            List.of(new BigDecimal("-0.1"), new BigDecimal("2.5")),
                            Map.of(7, LocalDate.of(1970, 1, 2)),
                            LocalTime.of(1, 0),
                            Duration.ofMillis(1500),
                            LocalDateTime.of(1970, 1, 1, 0, 0, 1)));
        }
    }

    @Test
    void aRecordMeansTheSameAfterOthersWithItsSchemaOrAnother() {
        record Row(String name, BigDecimal price) {}
        IntFunction<String> head = scale ->
                "{'schema':{'type':'struct','fields':[{'field':'name'},{'field':'price','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'"
                        + scale + "'}}]},'payload':";
        String row = "{'name':'é','price':'Akoi'}";
        try (Reading topic = new Reading("format=debezium")) {
            Deserializer<Row> one = topic.serdes().value("t", Row.class).deserializer();
            Function<String, Row> read = text -> one.deserialize("t", Message.bytes(text.replace('\'', '"')));
            new Random(1)
                    .ints(200, 0, 12)
                    .forEach(scale -> assertThat(read.apply(head.apply(scale) + row + (scale == 3 ? "}\r\n" : "}")))
                            .isEqualTo(new Row("é", BigDecimal.valueOf(150_050, scale))));

            assertThat(read.apply(head.apply(2) + row + "}").price()).isEqualTo("1500.50");
            assertThat(read.apply(head.apply(2) + "null}")).isNull();
            assertThat(List.of(row, row + "}}", "}", row + row + "}"))
                    .allSatisfy(broken -> assertThatException().isThrownBy(() -> read.apply(head.apply(2) + broken)));
        }
    }

    @Test
    void whatIsNoValueIsRefusedAndATruncateIsCounted() {
        record Row(String text, BigDecimal price) {}
        try (Reading topic = new Reading("format=debezium", "strict=false")) {
            assertThat(List.of(Row.class, JsonNode.class, Map.class))
                    .allSatisfy(type -> assertThat(topic.refusal(type, "{'text':'__debezium_unavailable_value'}"))
                            .contains("'text'", "REPLICA IDENTITY FULL"));
            assertThat(topic.value(Row.class, "{'unread':'__debezium_unavailable_value','price':'1234'}")
                            .price())
                    .isEqualTo("1234");
            assertThat(List.of("Akoi", "1E10"))
                    .allSatisfy(text -> assertThat(topic.refusal(Row.class, "{'price':'" + text + "'}"))
                            .contains("base64"));
            assertThat(topic.value(Row.class, "{'price':{'scale':2,'value':'Akoi'}}")
                            .price())
                    .isEqualTo("1500.50");
            assertThat(topic.refusal(Row.class, "{'op':'u','after':null,'before':null}"))
                    .contains("no row");
            assertThat(topic.value(Row.class, "{'op':'x','after':1,'text':'a flattened row'}")
                            .text())
                    .isEqualTo("a flattened row");
            assertThatThrownBy(() -> topic.key(Integer.class, "{'a':1,'b':2}")).hasMessageContaining("[a, b]");

            assertThat(topic.value(Row.class, "{'op':'t','source':{'connector':'postgresql'}}"))
                    .isNull();
            assertThat(topic.warnings(TopicWarnings.Reason.TRUNCATE)).isOne();
        }
    }

    @Test
    void mistakesWithAFormatFailAtStartup() {
        assertThat(App.offline(Shop.class)
                        .with("tributary.topics.app-enriched.format=debezium")
                        .failure())
                .contains("Join 'withProduct' writes to 'app-enriched'", "only for reading");
        assertThat(App.offline(Shop.class)
                        .with("tributary.topics.app-orders.format=avro")
                        .failure())
                .contains("format cannot be \"avro\"", "debezium, json");
        assertThat(App.offline(Untyped.class)
                        .with("tributary.topics.table.format=debezium")
                        .failure())
                .contains("without knowing their type", "ValueJoinerWithStreamAndMappedKey");
    }

    /** Sends the capture to a table and to an aggregate, and then an order for each id that it ever had. */
    private static Driver replay(String capture, String... settings) throws IOException {
        String folder = System.getProperty("cdc.dir", "");
        assumeTrue(!folder.isBlank(), "Skipped: set -Dcdc.dir to the folder with the Debezium captures");
        App app = App.offline(Customers.class).with("table=table", "rows=rows");
        Stream.of(settings)
                .forEach(setting -> app.with("tributary.topics.table." + setting, "tributary.topics.rows." + setting));
        Driver driver = app.drive();
        for (String line : Files.readAllLines(Path.of(folder, capture + ".jsonl"))) {
            JsonNode record = JsonMapper.shared().readTree(line);
            Stream.of("table", "rows")
                    .forEach(topic -> driver.send(
                            topic,
                            record.get("key").stringValue(),
                            record.get("value").stringValue()));
        }
        Stream.of("1", "2", "3", "4", "5", "30")
                .forEach(id -> driver.send("app-orders", id, json("{'customer_id':" + id + "}")));
        return driver;
    }

    private static Customers.Customer customer(
            int id, String name, String credit, boolean active, String born, String created) {
        return new Customers.Customer(
                id,
                name,
                new BigDecimal(credit),
                active,
                born == null ? null : LocalDate.parse(born),
                Instant.parse(created));
    }

    static class Untyped {

        @Bean
        @GlobalJoin(from = "in", table = "table", to = "out")
        ValueJoiner<String, String, String> byStreamKey() {
            return (value, row) -> row;
        }
    }
}
