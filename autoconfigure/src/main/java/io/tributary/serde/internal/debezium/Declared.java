package io.tributary.serde.internal.debezium;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.BitSet;
import java.util.Date;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.AbstractDeserializer;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BinaryNode;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.StringNode;

/** The kinds of type that a column can be declared as. Each turns what a connector has written into what Jackson reads as that type. */
enum Declared {
    /** A type that takes what there is, or has its own way to read it. */
    OWN,
    /** An {@code Object}, which has bytes in the form in which they were written. */
    ANY {
        @Override
        JsonNode fromColumn(JsonNode value, Class<?> type) {
            return value.isBinary() ? StringNode.valueOf(value.asString()) : value;
        }
    },
    SCALAR,
    NUMBER {
        @Override
        JsonNode fromColumn(JsonNode value, Class<?> type) {
            if (value.isBinary()) {
                BigInteger bits = BitSet.valueOf(value.binaryValue()).stream()
                        .mapToObj(BigInteger.ONE::shiftLeft)
                        .reduce(BigInteger.ZERO, BigInteger::or);
                return JsonNodeFactory.instance.numberNode(bits);
            }
            if (value.has("scale") && value.has("value")) { // a NUMERIC without a fixed scale has one in each value
                return DecimalNode.valueOf(ConnectSchema.decimal(value.get("value"), value.get("scale")));
            }
            String text = value.stringValue("");
            if (text.length() % 4 == 0 && BASE64.matcher(text).matches()) {
                throw new IllegalArgumentException(
                        "it is base64 without a scale. Give the connector decimal.handling.mode=string, or its converter schemas.enable=true");
            }
            boolean isFraction = text.indexOf('.') > 0
                    && (type == Integer.class || type == Long.class || type == Short.class || type == BigInteger.class);
            return isFraction ? DecimalNode.valueOf(new BigDecimal(text)) : value;
        }
    },
    UUID {
        @Override
        JsonNode fromColumn(JsonNode value, Class<?> type) {
            String text = value.stringValue("");
            return text.length() == 32
                    ? BinaryNode.valueOf(HexFormat.of().parseHex(text))
                    : text.length() == 24
                            ? BinaryNode.valueOf(Base64.getDecoder()
                                    .decode(text.replace('-', '+').replace('_', '/')))
                            : value;
        }
    },
    TIME {
        @Override
        JsonNode fromColumn(JsonNode value, Class<?> type) {
            return Infinity.named(value);
        }
    },
    /** A {@link Duration} or a {@link Period}. PostgreSQL's interval has the fields of both. */
    INTERVAL {
        @Override
        JsonNode fromColumn(JsonNode value, Class<?> type) {
            Matcher parts = ISO_INTERVAL.matcher(value.stringValue(""));
            if (!parts.matches()) {
                return value;
            }
            Period date = parts.group(1).isEmpty() ? Period.ZERO : Period.parse("P" + parts.group(1));
            Duration time = Duration.parse("PT" + parts.group(2));
            if (type == Duration.class && date.toTotalMonths() == 0) {
                return StringNode.valueOf(
                        time.plusDays(date.get(ChronoUnit.DAYS)).toString());
            }
            if (type == Period.class && time.equals(Duration.ofDays(time.toDays()))) {
                return StringNode.valueOf(date.plusDays(time.toDays()).toString());
            }
            throw new IllegalArgumentException(
                    "a Duration has no months, and a Period no hours. Declare a String, or a Duration with the connector's interval.handling.mode=numeric");
        }
    },
    TREE {
        @Override
        JsonNode fromColumn(JsonNode value, Class<?> type) {
            try {
                return value.isString() && !value.stringValue().isBlank()
                        ? ConnectRecord.tree(value.stringValue())
                        : value;
            } catch (JacksonException plainText) {
                return value;
            }
        }
    },
    /** A record, a bean or a map, from a JSON column. */
    OBJECT {
        @Override
        JsonNode fromColumn(JsonNode value, Class<?> type) {
            return isJson(value) ? ConnectRecord.tree(value.stringValue()) : value;
        }
    },
    /** A collection or an array, from a JSON column or from MySQL's SET. */
    MANY {
        @Override
        JsonNode fromColumn(JsonNode value, Class<?> type) {
            if (isJson(value) || !value.isString()) {
                return OBJECT.fromColumn(value, type);
            }
            ArrayNode members = JsonNodeFactory.instance.arrayNode();
            Stream.of(StringUtils.commaDelimitedListToStringArray(value.stringValue()))
                    .forEach(members::add);
            return members;
        }
    };

    /** Digits alone are valid base64 too, but only of a few negative numbers, and they are how every whole number is written as text. */
    private static final Pattern BASE64 = Pattern.compile("(?![0-9]+$|Infinity$)[A-Za-z0-9+/]+={0,2}");

    private static final Pattern ISO_INTERVAL = Pattern.compile("P([-0-9YMD]*)T([-0-9.HMS]+)");
    private static final Pattern JSON = Pattern.compile("\\s*([\\[{\"]|null\\s*$)");

    static Declared of(Class<?> declared, ValueDeserializer<?> deserializer) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(declared);
        ValueDeserializer<?> innermost = deserializer;
        while (innermost instanceof DelegatingDeserializer outer) {
            innermost = outer.getDelegatee();
        }
        if (!innermost.getClass().getName().startsWith("tools.jackson.")) {
            return OWN;
        }
        if (innermost instanceof BeanDeserializerBase bean) {
            ValueInstantiator creator = bean.getValueInstantiator();
            return creator.canCreateFromString() || creator.canCreateUsingDelegate() ? OWN : OBJECT;
        }
        if (innermost instanceof AbstractDeserializer) {
            return OBJECT;
        }
        if (type == Duration.class || type == Period.class) {
            return INTERVAL;
        }
        if (Temporal.class.isAssignableFrom(type) || Date.class.isAssignableFrom(type)) {
            return TIME;
        }
        return type == Object.class
                ? ANY
                : type == java.util.UUID.class
                        ? UUID
                        : Number.class.isAssignableFrom(type) && type != Number.class ? NUMBER : SCALAR;
    }

    /** Whether one of MongoDB's objects such as <code>{"$oid": …}</code> stands for a value of this kind. */
    boolean isScalar() {
        return this != OWN && this != ANY && this != TREE && this != OBJECT && this != MANY;
    }

    /** Whether {@link #fromColumn} could change a value that starts with this token. */
    boolean mayConvert(JsonToken token) {
        return switch (this) {
            case OWN, SCALAR -> false;
            case ANY -> token == JsonToken.VALUE_EMBEDDED_OBJECT;
            case NUMBER -> !token.isNumeric() && token != JsonToken.START_ARRAY;
            case TIME -> token == JsonToken.VALUE_NUMBER_INT || token == JsonToken.VALUE_STRING;
            default -> token == JsonToken.VALUE_STRING;
        };
    }

    /** Throws, with the reason and the remedy, if the value cannot be right as that type. */
    JsonNode fromColumn(JsonNode value, Class<?> type) {
        return value;
    }

    private static boolean isJson(JsonNode value) {
        return JSON.matcher(value.stringValue("")).lookingAt();
    }
}
