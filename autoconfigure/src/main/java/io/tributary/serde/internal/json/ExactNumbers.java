package io.tributary.serde.internal.json;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/**
 * Keeps a fraction in a {@code Map} or an {@code Object} whole. It is a {@code Double} where that prints as the same
 * number, which is what code that casts expects, and otherwise a {@code BigDecimal}.
 */
final class ExactNumbers extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier type, ValueDeserializer<?> standard) {
        return type.getBeanClass() == Number.class ? new Exact(standard) : standard;
    }

    private static final class Exact extends DelegatingDeserializer {

        /** A double holds any 15 digits. */
        private static final int SAFE_LENGTH = 15;

        Exact(ValueDeserializer<?> standard) {
            super(standard);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Exact(standard);
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
            if (!parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)
                    || parser.isNaN()
                    || parser.getNumberTypeFP() == JsonParser.NumberTypeFP.BIG_DECIMAL) {
                return super.deserialize(parser, context);
            }
            String text = parser.getString();
            double rounded = Double.parseDouble(text);
            if (text.length() <= SAFE_LENGTH && Math.abs(rounded) >= Double.MIN_NORMAL && Double.isFinite(rounded)) {
                return rounded;
            }
            BigDecimal exact = parser.getDecimalValue();
            return Double.isFinite(rounded) && BigDecimal.valueOf(rounded).compareTo(exact) == 0
                    ? (Object) rounded
                    : exact;
        }
    }
}
