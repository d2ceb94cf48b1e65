package io.tributary.serde.internal.json;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.util.TokenBuffer;

/** Reads {@code 2.0} as a whole number. Jackson alone would either refuse it, or also cut {@code 2.5} down to 2. */
final class WholeNumbers extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;
    /** An exponent lets a short text ask for any number of them. */
    private static final int MOST_DIGITS = 1_000;

    private static final Set<Class<?>> TYPES =
            Set.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class);

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier type, ValueDeserializer<?> standard) {
        return TYPES.contains(ClassUtils.resolvePrimitiveIfNecessary(type.getBeanClass()))
                        && standard.getClass().getName().startsWith("tools.jackson.")
                ? new Exact(standard)
                : standard;
    }

    private static final class Exact extends DelegatingDeserializer {

        Exact(ValueDeserializer<?> standard) {
            super(standard);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Exact(standard);
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
            if (!parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
                return super.deserialize(parser, context);
            }
            try (TokenBuffer whole = context.bufferForInputBuffering(parser)) {
                BigDecimal number = parser.getDecimalValue();
                long digits = (long) number.precision() - number.scale();
                if (handledType() == BigInteger.class && digits > 0 && digits <= MOST_DIGITS) {
                    whole.writeNumber(number.toBigIntegerExact());
                } else {
                    whole.writeNumber(number.longValueExact());
                }
                return super.deserialize(whole.asParserOnFirstToken(context), context);
            } catch (ArithmeticException | NumberFormatException ex) {
                return context.reportInputMismatch(
                        this, "%s is not a whole number, or is too large", parser.getString());
            }
        }
    }
}
