package io.tributary.benchmark;

import io.tributary.internal.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.kafka.streams.KeyValue;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** The benchmark's orders as they are really written: with fields that no type reads, in snake case, and by Debezium. */
final class RowShapes {

    private static final JsonMapper JSON = JsonMapper.shared();
    private static final RawValue SCHEMA = new RawValue(schema().toString());

    private RowShapes() {}

    /** An order with twelve more fields. */
    static KeyValue<String, Object> wide(int number, UnaryOperator<String> spelling) {
        KeyValue<String, Object> narrow = Orders.order(number, Orders.CUSTOMERS);
        Orders.Order order = (Orders.Order) narrow.value;
        Map<String, Object> row = new LinkedHashMap<>();
        BiConsumer<String, Object> column = (name, value) -> row.put(spelling.apply(name), value);
        column.accept("orderNumber", (long) number);
        column.accept("customerId", order.customerId());
        column.accept("salesChannel", "web");
        column.accept("orderStatus", "placed");
        column.accept("productId", order.productId());
        column.accept("currencyCode", "EUR");
        column.accept("quantity", order.quantity());
        column.accept("discountPercent", number % 20);
        column.accept("giftWrapped", number % 7 == 0);
        column.accept("shipToCity", "Utrecht");
        column.accept("shipToPostcode", "3511 AB");
        column.accept("placedAt", order.placedAt());
        column.accept("updatedAt", order.placedAt());
        column.accept("updatedBy", "checkout");
        column.accept("rowVersion", 1);
        column.accept("archived", false);
        return KeyValue.pair(narrow.key, row);
    }

    static UnaryOperator<String> snakeCase() {
        Map<String, String> spelled = new HashMap<>();
        return name -> spelled.computeIfAbsent(name, camel -> Text.dashed(camel).replace('-', '_'));
    }

    /** The insert of a wide order, with its schema. */
    static KeyValue<String, Object> captured(int number, UnaryOperator<String> spelling) {
        KeyValue<String, Object> row = wide(number, spelling);
        ObjectNode record = JSON.createObjectNode();
        record.putRawValue("schema", SCHEMA);
        record.putObject("payload")
                .putNull("before")
                .putPOJO("after", row.value)
                .putPOJO("source", source(number))
                .put("op", "c")
                .put("ts_ms", 1_767_225_600_000L + number);
        return KeyValue.pair(row.key, record);
    }

    private static Map<String, Object> source(int number) {
        return new TreeMap<>(Map.of(
                "version",
                "3.3.0",
                "connector",
                "postgresql",
                "name",
                "shop",
                "ts_ms",
                1_767_225_600_000L + number,
                "snapshot",
                "false",
                "db",
                "shop",
                "schema",
                "public",
                "table",
                "orders",
                "txId",
                (long) number,
                "lsn",
                100L * number));
    }

    private static JsonNode schema() {
        ObjectNode envelope = JSON.createObjectNode().put("type", "struct").put("name", "shop.public.orders.Envelope");
        ArrayNode fields = envelope.putArray("fields");
        Map<?, ?> row = (Map<?, ?>) wide(0, snakeCase()).value;
        fields.add(field("before", row))
                .add(field("after", row))
                .add(field("source", source(0)))
                .add(field("op", "c"))
                .add(field("ts_ms", 0L));
        return envelope;
    }

    private static JsonNode field(Object name, Object example) {
        ObjectNode field = JSON.createObjectNode().put("optional", true).put("field", name.toString());
        if (example instanceof Map<?, ?> columns) {
            ArrayNode fields =
                    field.put("type", "struct").put("name", "shop." + name).putArray("fields");
            columns.forEach((column, value) -> fields.add(field(column, value)));
            return field;
        }
        if (name.equals("updated_at")) {
            field.put("name", "io.debezium.time.Timestamp");
        }
        return field.put(
                "type",
                example instanceof Long
                        ? "int64"
                        : example instanceof Integer ? "int32" : example instanceof Boolean ? "boolean" : "string");
    }
}
