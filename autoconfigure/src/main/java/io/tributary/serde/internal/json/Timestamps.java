package io.tributary.serde.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.tributary.internal.Types;
import java.sql.Timestamp;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.StdScalarDeserializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.std.StdScalarSerializer;
import tools.jackson.databind.util.StdDateFormat;

/** Keeps the microseconds of a {@link Timestamp}, which Jackson reads and writes as it does a {@code Date}. */
public final class Timestamps {

    private Timestamps() {}

    /** Only one that has more than milliseconds is written in another way than Jackson's, and not if a format or a zone is set. */
    static SimpleModule writing() {
        return new SimpleModule("tributary-timestamps").setSerializerModifier(new Writing());
    }

    /** For a mapper that has no {@link Times}. */
    public static SimpleModule readingAndWriting() {
        return writing().setDeserializerModifier(new ValueDeserializerModifier() {
            private static final long serialVersionUID = 1L;

            @Override
            public ValueDeserializer<?> modifyDeserializer(
                    DeserializationConfig config, BeanDescription.Supplier type, ValueDeserializer<?> standard) {
                return type.getBeanClass() != Timestamp.class
                        ? standard
                        : new StdScalarDeserializer<Object>(Timestamp.class) {
                            @Override
                            public Object deserialize(JsonParser parser, DeserializationContext context) {
                                Object exact = TimeType.TIMESTAMP.parse(parser.getString());
                                return exact != null ? exact : standard.deserialize(parser, context);
                            }
                        };
            }
        });
    }

    private static final class Writing extends ValueSerializerModifier {
        private static final long serialVersionUID = 1L;

        @Override
        public ValueSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription.Supplier type, ValueSerializer<?> standard) {
            return type.getBeanClass() == Timestamp.class
                            && standard.getClass().getName().startsWith("tools.jackson.")
                    ? new Exact(Types.checked(standard))
                    : standard;
        }
    }

    private static final class Exact extends StdScalarSerializer<Timestamp> {
        private final ValueSerializer<Timestamp> standard;

        Exact(ValueSerializer<Timestamp> standard) {
            super(Timestamp.class);
            this.standard = standard;
        }

        @Override
        public ValueSerializer<?> createContextual(SerializationContext context, @Nullable BeanProperty property) {
            JsonFormat.Value format = findFormatOverrides(context, property, Timestamp.class);
            return format != null && (format.hasPattern() || format.hasShape() || format.hasTimeZone())
                    ? standard.createContextual(context, property)
                    : this;
        }

        @Override
        public void serialize(Timestamp time, JsonGenerator generator, SerializationContext context) {
            if (time.getNanos() % 1_000_000 == 0
                    || context.isEnabled(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS)
                    || !(context.getConfig().getDateFormat() instanceof StdDateFormat)
                    || context.getTimeZone().getRawOffset() != 0) {
                standard.serialize(time, generator, context);
            } else {
                generator.writeString(time.toInstant().toString());
            }
        }
    }
}
