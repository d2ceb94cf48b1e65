package io.tributary.serde.internal.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.serde.internal.format.TopicWarnings;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/** Reads times from numbers in the topic's unit and from a database's text, and refuses a number that cannot be right. */
final class Times extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;
    private static final Pattern DIGITS = Pattern.compile("-?[0-9]{1,25}");

    private final TopicSettings.@Nullable EpochUnit unit;
    private final @Nullable String unitRemedy;
    private final boolean keepsMicros;

    /** With a remedy, a number is refused unless the unit is set. Without one, Jackson's unit applies. */
    Times(TopicSettings.@Nullable EpochUnit unit, @Nullable String unitRemedy, boolean keepsMicros) {
        this.keepsMicros = keepsMicros;
        this.unit = unit;
        this.unitRemedy = unitRemedy;
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier type, ValueDeserializer<?> standard) {
        TimeType time = TimeType.of(type.getBeanClass());
        return time != null && standard.getClass().getName().startsWith("tools.jackson.")
                ? new Reader(standard, time, false)
                : standard;
    }

    private final class Reader extends DelegatingDeserializer {

        private final TimeType time;

        /** Whether a {@code @JsonFormat} says how to read the value, so that only its range is checked. */
        private final boolean annotated;

        Reader(ValueDeserializer<?> standard, TimeType time, boolean annotated) {
            super(standard);
            this.time = time;
            this.annotated = annotated;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Reader(standard, time, annotated);
        }

        @Override
        public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
            JsonFormat.Value format = findFormatOverrides(context, property, handledType());
            return new Reader(
                    ((Reader) super.createContextual(context, property))._delegatee,
                    time,
                    format != null
                            && (format.hasPattern()
                                    || format.getFeature(JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS)
                                            != null));
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
            JsonToken token = parser.currentToken();
            if (token.isBoolean() || token == JsonToken.START_OBJECT) {
                return context.handleUnexpectedToken(handledType(), parser);
            }
            if (!token.isNumeric() && token != JsonToken.VALUE_STRING) {
                return super.deserialize(parser, context);
            }
            String text = parser.getString();
            boolean isNumber = token.isNumeric()
                    || (time.countsFrom1970()
                            && text.indexOf('-', 1) < 0
                            && DIGITS.matcher(text).matches());
            return isNumber ? readNumber(text, parser, context) : readText(text, parser, context);
        }

        private @Nullable Object readText(String text, JsonParser parser, DeserializationContext context) {
            Object exact = time == TimeType.TIMESTAMP && keepsMicros && !annotated ? time.parse(text) : null;
            if (exact != null) {
                return exact;
            }
            try {
                return super.deserialize(parser, context);
            } catch (JacksonException ex) {
                if (annotated) {
                    throw ex;
                }
                Object read = time.parse(text);
                return read != null ? read : refuse(context, "\"" + text + "\"", "such as " + time.example());
            }
        }

        private @Nullable Object readNumber(String text, JsonParser parser, DeserializationContext context) {
            if (time == TimeType.LOCAL_DATE) {
                long days = parser.hasToken(JsonToken.VALUE_NUMBER_INT) && text.length() < 10
                        ? parser.getLongValue()
                        : Long.MAX_VALUE;
                return days != Long.MAX_VALUE && time.isPlausible(LocalDate.ofEpochDay(days))
                        ? super.deserialize(parser, context)
                        : refuse(context, text, "as text, or as the days since 1970 up to the year 9999");
            }
            String setting = context.getAttribute(TopicWarnings.class) instanceof TopicWarnings warnings
                    ? warnings.setting("epoch-unit")
                    : "epoch-unit";
            String remedy = "Set " + setting + " to seconds, millis, micros or nanos";
            boolean useUnit = unit != null && !annotated && (time != TimeType.DURATION || unitRemedy != null);
            if (!useUnit && !annotated && (unitRemedy != null || !time.hasDefaultUnit())) {
                return refuse(
                        context,
                        text,
                        "and its unit is not known. " + remedy + (unitRemedy == null ? "" : ", or " + unitRemedy));
            }
            Object read;
            try {
                read = useUnit
                        ? time.after(requireNonNull(unit).times(new BigDecimal(text)))
                        : super.deserialize(parser, context);
            } catch (ArithmeticException | DateTimeException | JacksonException ex) {
                read = null;
            }
            return read != null && time.isPlausible(read)
                    ? read
                    : refuse(context, text, "and that is out of its range, which ends with the year 9999. " + remedy);
        }

        private Object refuse(DeserializationContext context, String found, String more) {
            return context.reportInputMismatch(
                    this,
                    "Found %s, but expected %s, %s",
                    StringUtils.truncate(found),
                    handledType().getSimpleName(),
                    more);
        }
    }
}
