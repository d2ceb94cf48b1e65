package io.tributary.serde.internal.debezium;

import io.tributary.internal.settings.TopicSettings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BinaryNode;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Turns the values that only a Connect schema explains into ones that explain themselves: decimals and ISO text. */
final class ConnectSchema {

    /** PostgreSQL's limit, which is the widest among the databases. */
    private static final int MAX_SCALE = 16_383;

    private static final String CONNECT = "org.apache.kafka.connect.data.";
    private static final String TIME = "io.debezium.time.";

    private ConnectSchema() {}

    /** Changes containers in place. The path names the value in an error. */
    static JsonNode convert(JsonNode schema, JsonNode value, String path) {
        if (!schema.isObject() || value.isNull() || value.isPojo()) {
            return value;
        }
        String name = schema.path("name").asString("");
        try {
            JsonNode logical = logical(name, schema, value);
            if (logical != null) {
                return logical;
            }
        } catch (JacksonException | IllegalArgumentException | ArithmeticException | DateTimeException ex) {
            throw new SerializationException("Field '" + path + "': found " + StringUtils.truncate(value.toString())
                    + ", but expected the schema's " + name);
        }
        if (value instanceof ObjectNode object) {
            for (JsonNode field : schema.path("fields")) {
                String fieldName = field.path("field").asString("");
                if (object.has(fieldName)) {
                    object.set(
                            fieldName,
                            convert(field, object.get(fieldName), path.isEmpty() ? fieldName : path + "." + fieldName));
                }
            }
            if (schema.has("values")) {
                object.properties()
                        .forEach(entry -> entry.setValue(convert(schema.get("values"), entry.getValue(), path)));
            }
        } else if (value instanceof ArrayNode array) {
            if (schema.has("keys")) {
                return pairsAsObject(schema, array, path);
            }
            for (int index = 0; index < array.size(); index++) {
                array.set(index, convert(schema.path("items"), array.get(index), path));
            }
        }
        return value;
    }

    static JsonNode field(JsonNode schema, String name) {
        for (JsonNode field : schema.path("fields")) {
            if (field.path("field").asString("").equals(name)) {
                return field;
            }
        }
        return NullNode.getInstance();
    }

    /** A copy that converts alike, without the fields that it would leave as they are. */
    static JsonNode withoutPlainFields(JsonNode schema) {
        JsonNode copy = schema.deepCopy();
        if (copy.path("fields") instanceof ArrayNode fields) {
            fields.removeAll();
            schema.path("fields")
                    .valueStream()
                    .filter(field -> Stream.of("name", "fields", "items", "keys", "values")
                            .anyMatch(field::has))
                    .forEach(field -> fields.add(withoutPlainFields(field)));
        }
        return copy;
    }

    /** Throws unless the text is base64 and the scale is one that a database could have. */
    static BigDecimal decimal(JsonNode unscaled, JsonNode scale) {
        Assert.isTrue(Math.abs((long) scale.asInt()) <= MAX_SCALE && !scale.isNull(), "The scale is out of range");
        return new BigDecimal(new BigInteger(Base64.getDecoder().decode(unscaled.stringValue("?"))), scale.asInt());
    }

    private static @Nullable JsonNode logical(String name, JsonNode schema, JsonNode value) {
        return switch (name) {
            case CONNECT + "Decimal" ->
                DecimalNode.valueOf(
                        value.isNumber() ? value.decimalValue() : decimal(value, schema.at("/parameters/scale")));
            case "io.debezium.data.VariableScaleDecimal" ->
                DecimalNode.valueOf(decimal(value.path("value"), value.path("scale")));
            case "io.debezium.data.Bits" -> BinaryNode.valueOf(value.binaryValue());
            case CONNECT + "Date", TIME + "Date" -> text(LocalDate.ofEpochDay(value.longValue()));
            case CONNECT + "Timestamp", TIME + "Timestamp" ->
                text(Instant.EPOCH.plus(value.longValue(), ChronoUnit.MILLIS));
            case TIME + "MicroTimestamp" -> text(Instant.EPOCH.plus(value.longValue(), ChronoUnit.MICROS));
            case TIME + "NanoTimestamp" -> text(Instant.EPOCH.plusNanos(value.longValue()));
            case CONNECT + "Time", TIME + "Time" -> timeOfDay(Duration.ofMillis(value.longValue()));
            case TIME + "MicroTime" -> timeOfDay(Duration.of(value.longValue(), ChronoUnit.MICROS));
            case TIME + "NanoTime" -> timeOfDay(Duration.ofNanos(value.longValue()));
            case TIME + "MicroDuration" -> text(TopicSettings.EpochUnit.MICROS.times(value.decimalValue()));
            case TIME + "NanoDuration" -> text(TopicSettings.EpochUnit.NANOS.times(value.decimalValue()));
            default -> null;
        };
    }

    /** MySQL's TIME is also an interval, which can be negative or longer than a day. */
    private static JsonNode timeOfDay(Duration sinceMidnight) {
        return text(
                sinceMidnight.isNegative() || sinceMidnight.toDays() > 0
                        ? sinceMidnight
                        : LocalTime.MIDNIGHT.plus(sinceMidnight));
    }

    /** Connect writes a map whose keys are not strings as a list of pairs. */
    private static JsonNode pairsAsObject(JsonNode schema, ArrayNode pairs, String path) {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (JsonNode pair : pairs) {
            object.set(
                    convert(schema.get("keys"), pair.required(0), path).asString(),
                    convert(schema.path("values"), pair.required(1), path));
        }
        return object;
    }

    private static JsonNode text(Object time) {
        return StringNode.valueOf(time.toString());
    }
}
