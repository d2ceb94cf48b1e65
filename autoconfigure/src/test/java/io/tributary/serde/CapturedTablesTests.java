package io.tributary.serde;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.internal.Text;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Real captures from three databases, against each database's own final rows. */
class CapturedTablesTests {

    static Stream<Arguments> tables() {
        return Stream.of(
                Arguments.of("mysql-schemas/my.shop.customers", Long.class, ShopRows.Customer.class),
                Arguments.of("mysql-schemas/my.shop.products", UUID.class, ShopRows.Product.class),
                Arguments.of("mysql-schemas/my.shop.orders", Integer.class, ShopRows.Order.class),
                Arguments.of("mysql-schemas/my.shop.order_lines", ShopRows.LineKey.class, ShopRows.Line.class),
                Arguments.of("mysql-schemas/my.shop.carts", Integer.class, ShopRows.Cart.class),
                Arguments.of("mysql-plain/my.shop.customers", Long.class, ShopRows.PlainCustomer.class),
                Arguments.of("mysql-plain/my.shop.products", UUID.class, ShopRows.PlainProduct.class),
                Arguments.of("mysql-plain/my.shop.orders", Integer.class, ShopRows.PlainOrder.class),
                Arguments.of("mysql-plain/my.shop.order_lines", ShopRows.LineKey.class, ShopRows.PlainLine.class),
                Arguments.of("mysql-plain/my.shop.carts", Integer.class, ShopRows.Cart.class),
                Arguments.of("mongo-plain/mongo.shop.customers", String.class, ShopRows.Buyer.class),
                Arguments.of("mongo-plain/mongo.shop.orders", String.class, ShopRows.Purchase.class),
                Arguments.of("mongo-plain/mongo.shop.products", String.class, ShopRows.Article.class),
                Arguments.of("mongo-plain/mongo.shop.stores", Long.class, ShopRows.Store.class),
                Arguments.of("postgres-schemas/pg.public.orders", Long.class, ShopRows.Sale.class),
                Arguments.of("postgres-schemas/pg.public.prices", Integer.class, ShopRows.Price.class),
                Arguments.of("postgres-schemas/pg.public.segments", Integer.class, ShopRows.SegmentName.class),
                Arguments.of("postgres-plain/pg.public.orders", Long.class, ShopRows.Sale.class),
                Arguments.of("postgres-plain/pg.public.prices", Integer.class, ShopRows.Price.class),
                Arguments.of("postgres-plain/pg.public.segments", Integer.class, ShopRows.SegmentName.class));
    }

    @ParameterizedTest
    @MethodSource("tables")
    <K, V> void aTableAndAStreamGiveTheDatabasesRows(String capture, Class<K> keyType, Class<V> rowType)
            throws IOException {
        Map<K, V> expected = expected(capture, keyType, rowType);
        App app = App.offline(Declaring.class)
                .withBean(new Wanted(keyType, rowType))
                .with("tributary.topics.t.format=debezium");
        try (Driver driver = app.drive()) {
            TopicSerdes serdes = app.bean(TopicSerdes.class);
            Map<K, V> streamed = new HashMap<>();
            for (String[] record : records(capture)) {
                driver.send("t", record[0], record[1]);
                streamed.compute(
                        serdes.key("t", keyType).deserializer().deserialize("t", Message.bytes(record[0])),
                        (key, former) ->
                                serdes.value("t", rowType).deserializer().deserialize("t", Message.bytes(record[1])));
            }
            GlobalTable<K, V> table = app.bean(GlobalTables.class).table("t", keyType, rowType);

            assertThat(streamed).isNotEmpty().isEqualTo(expected);
            expected.forEach((key, row) -> assertThat(table.find(key)).contains(row));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "mysql-plain/my.shop.customers, permissions, schemas.enable=true",
        "mysql-plain/my.shop.products, price, decimal.handling.mode=string"
    })
    void aColumnThatNeedsItsSchemaIsRefusedWithTheSetting(String capture, String column, String setting)
            throws IOException {
        try (Reading topic = new Reading("format=debezium")) {
            assertThat(topic.refusal(
                            capture.endsWith("customers") ? ShopRows.Customer.class : ShopRows.Product.class,
                            records(capture).get(0)[1]))
                    .contains("'" + column + "'", setting);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres-plain", "postgres-schemas"})
    void aLeftOutColumnIsNeverData(String folder) throws IOException {
        record Members(List<Integer> memberIds) {}
        record Devices(UUID[] deviceIds) {}
        record Rules(JsonNode rules) {}
        record Anything(Object memberIds) {}
        List<String[]> records = records(folder + "/pg.public.segments");
        try (Reading topic = new Reading("format=debezium")) {
            ShopRows.Segment whole = topic.value(ShopRows.Segment.class, records.get(0)[1]);

            assertThat(whole.memberIds()).hasSize(600);
            assertThat(whole.rules().get("skus")).hasSize(250);
            assertThat(List.of(
                            ShopRows.Segment.class,
                            Members.class,
                            Devices.class,
                            Rules.class,
                            Anything.class,
                            Map.class,
                            JsonNode.class,
                            String.class,
                            Object.class))
                    .allSatisfy(type -> assertThat(topic.refusal(type, records.get(1)[1]))
                            .contains("Field '", "REPLICA IDENTITY FULL"));
        }
    }

    @Test
    void aKeyThatGrowsIsStillTheSameRow() throws IOException {
        try (Driver driver = App.offline(Sales.class)
                .with("tributary.topics.sales.format=debezium")
                .drive()) {
            records("postgres-schemas/pg.public.orders").forEach(record -> driver.send("sales", record[0], record[1]));

            assertThat(Message.latest(driver.read("totals"))).isEqualTo(Map.of("a", "15"));
            assertThat(driver.deadLetters()).isEmpty();
        }
    }

    @Test
    void aRowThatIsValidUntilInfinityMatches() throws IOException {
        App app = App.offline(Declaring.class)
                .withBean(new Wanted(Integer.class, ShopRows.Price.class))
                .with("tributary.topics.t.format=debezium");
        try (Driver driver = app.drive()) {
            records("postgres-schemas/pg.public.prices").forEach(record -> driver.send("t", record[0], record[1]));

            assertThat(app.bean(GlobalTables.class)
                            .table("t", Integer.class, ShopRows.Price.class)
                            .index("sku", String.class, "validFrom", "validTo")
                            .findAt("TEA", Instant.parse("2030-01-01T00:00:00Z")))
                    .map(ShopRows.Price::cents)
                    .containsExactly(495);
        }
    }

    static List<String[]> records(String capture) throws IOException {
        return Files.readAllLines(shop().resolve(capture + ".tsv")).stream()
                .map(line -> line.split("\t", 2))
                .map(parts -> new String[] {parts[0], Text.orNull(parts[1])})
                .toList();
    }

    /** With what the connector's defaults lose before any reader sees it: the NULLs in columns that have a default, and a truncate. */
    private static <K, V> Map<K, V> expected(String capture, Class<K> keyType, Class<V> rowType) {
        String file = capture.replaceFirst("-.*\\.", "-expected/expected-") + ".json";
        ArrayNode rows = (ArrayNode) JsonMapper.shared().readTree(shop().resolve(file));
        if (capture.endsWith("my.shop.carts")) {
            rows.addObject().put("id", 1).put("customer_id", 1).put("items", 3);
            rows.addObject().put("id", 2).put("customer_id", 2).put("items", 1);
        } else if (capture.endsWith("my.shop.customers")) {
            rows.forEach(row -> ((ObjectNode) row)
                    .put("tier", row.hasNonNull("tier") ? row.get("tier").asString() : "standard")
                    .put(
                            "country",
                            row.hasNonNull("country") ? row.get("country").asString() : "NL"));
        }
        return rows.valueStream()
                .collect(Collectors.toMap(
                        row -> keyType.cast(ShopRows.dumped(
                                keyType.isRecord() ? row : row.path(row.has("_id") ? "_id" : "id"),
                                ResolvableType.forClass(keyType))),
                        row -> rowType.cast(ShopRows.dumped(row, ResolvableType.forClass(rowType)))));
    }

    private static Path shop() {
        String folder = System.getProperty("cdc.dir", "");
        assumeTrue(!folder.isBlank(), "Skipped: set -Dcdc.dir to the folder with the captures");
        return Path.of(folder, "shop");
    }

    record Wanted(Class<?> key, Class<?> row) {}

    static class Declaring {
        Declaring(GlobalTables tables, Wanted wanted) {
            tables.table("t", wanted.key(), wanted.row());
        }
    }

    static class Sales {
        @Bean
        @TableAggregate(from = "${sales:sales}", groupBy = "shop", to = "${totals:totals}")
        TableAggregator<String, ShopRows.Sale, BigDecimal> total() {
            return TableAggregators.sum(sale -> BigDecimal.valueOf(sale.total()));
        }
    }
}
