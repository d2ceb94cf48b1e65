package io.tributary.serde.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.Base64;
import java.util.regex.Pattern;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.type.ArrayType;

/** Refuses what a connector writes in place of a value: a decimal without its scale, and a column that it left out. */
final class ConnectValues extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;
    private static final String UNAVAILABLE = "__debezium_unavailable_value";
    private static final String UNAVAILABLE_BYTES = Base64.getEncoder().encodeToString(UNAVAILABLE.getBytes(UTF_8));
    private static final String UNAVAILABLE_REMEDY =
            "Found Debezium's placeholder for a large column that an update did not change, but expected its value. Give the table REPLICA IDENTITY FULL";
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");
    private static final Pattern DIGITS = Pattern.compile("[0-9]+");

    static void requireAvailable(JsonNode row) {
        row.forEachEntry((name, value) -> requireAvailable(name, value.stringValue("")));
    }

    static void requireAvailable(String field, String text) {
        if (isPlaceholder(text)) {
            throw new SerializationException("Field '" + field + "': " + UNAVAILABLE_REMEDY);
        }
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier type, ValueDeserializer<?> standard) {
        Class<?> boxed = ClassUtils.resolvePrimitiveIfNecessary(type.getBeanClass());
        if (boxed == String.class) {
            return new Available(standard);
        }
        return Number.class.isAssignableFrom(boxed) && boxed != Number.class ? new Numbers(standard) : standard;
    }

    @Override
    public ValueDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config,
            ArrayType type,
            BeanDescription.Supplier description,
            ValueDeserializer<?> standard) {
        return type.hasRawClass(byte[].class) ? new Available(standard) : standard;
    }

    private static boolean isPlaceholder(String text) {
        return text.equals(UNAVAILABLE) || text.equals(UNAVAILABLE_BYTES);
    }

    private static final class Available extends DelegatingDeserializer {

        Available(ValueDeserializer<?> standard) {
            super(standard);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Available(standard);
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
            return parser.hasToken(JsonToken.VALUE_STRING) && isPlaceholder(parser.getString())
                    ? context.reportInputMismatch(this, UNAVAILABLE_REMEDY)
                    : super.deserialize(parser, context);
        }
    }

    private static final class Numbers extends DelegatingDeserializer {

        /**
         * Four digits, or eight, are also valid base64. They are read as digits unless the last text in this field that
         * left no doubt was base64.
         */
        private volatile boolean lastWasBase64;

        Numbers(ValueDeserializer<?> standard) {
            super(standard);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Numbers(standard);
        }

        /** Each field gets an instance of its own. */
        @Override
        public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
            return new Numbers(((Numbers) super.createContextual(context, property))._delegatee);
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
            if (parser.hasToken(JsonToken.START_OBJECT)) {
                return readWithScale(context.readTree(parser), context);
            }
            if (parser.hasToken(JsonToken.VALUE_STRING) && isBase64(parser.getString())) {
                return context.reportInputMismatch(
                        this,
                        "Found \"%s\", which is base64 without a scale, but expected %s. Give the connector decimal.handling.mode=string, or its converter schemas.enable=true",
                        StringUtils.truncate(parser.getString()),
                        handledType().getSimpleName());
            }
            return super.deserialize(parser, context);
        }

        /** A NUMERIC column without a fixed scale has one in each value. */
        private Object readWithScale(JsonNode value, DeserializationContext context) {
            BigDecimal decimal;
            try {
                decimal = ConnectSchema.decimal(value.path("value"), value.path("scale"));
            } catch (JacksonException | IllegalArgumentException ex) {
                return context.reportInputMismatch(
                        this,
                        "Found %s, but expected %s",
                        StringUtils.truncate(value.toString()),
                        handledType().getSimpleName());
            }
            return context.readTreeAsValue(DecimalNode.valueOf(decimal), handledType());
        }

        private boolean isBase64(String text) {
            boolean couldBe = text.length() % 4 == 0 && BASE64.matcher(text).matches() && !text.equals("Infinity");
            if (!couldBe || !DIGITS.matcher(text).matches()) {
                lastWasBase64 = couldBe;
            }
            return lastWasBase64;
        }
    }
}
