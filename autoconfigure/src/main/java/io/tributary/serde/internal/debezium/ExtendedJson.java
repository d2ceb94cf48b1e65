package io.tributary.serde.internal.debezium;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Base64;
import java.util.UUID;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BinaryNode;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.node.DoubleNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.StringNode;

/** MongoDB's objects for the values that JSON has no form for, in the connector's spelling and in the two current ones. */
final class ExtendedJson {

    private ExtendedJson() {}

    /** The value that the object stands for. Anything else is returned as it is. */
    static JsonNode plain(JsonNode value) {
        if (value.has("$binary")) {
            return binary(value);
        }
        if (!value.isObject() || value.size() != 1) {
            return value;
        }
        JsonNode content = value.values().iterator().next();
        return switch (value.propertyNames().iterator().next()) {
            case "$oid", "$uuid", "$symbol" -> content;
            case "$date" ->
                content.isString()
                        ? content
                        : StringNode.valueOf(
                                Instant.ofEpochMilli(plain(content).longValue()).toString());
            case "$numberInt", "$numberLong" -> LongNode.valueOf(Long.parseLong(content.asString()));
            case "$numberDecimal", "$numberDouble" ->
                content.asString().endsWith("Infinity") || content.asString().equals("NaN")
                        ? DoubleNode.valueOf(Double.parseDouble(content.asString()))
                        : DecimalNode.valueOf(new BigDecimal(content.asString()));
            case "$undefined" -> NullNode.getInstance();
            default -> value;
        };
    }

    private static JsonNode binary(JsonNode value) {
        JsonNode content = value.get("$binary");
        byte[] bytes = Base64.getDecoder().decode((content.isObject() ? content.path("base64") : content).asString());
        int subtype =
                Integer.parseInt((content.isObject() ? content.path("subType") : value.path("$type")).asString(), 16);
        Assert.isTrue(
                subtype != 3,
                "each driver orders the bytes of such a UUID in its own way. Declare a JsonNode, or store it with uuidRepresentation=standard");
        return subtype == 4 && bytes.length == 16
                ? StringNode.valueOf(new UUID(
                                ByteBuffer.wrap(bytes).getLong(),
                                ByteBuffer.wrap(bytes).getLong(8))
                        .toString())
                : BinaryNode.valueOf(bytes);
    }
}
