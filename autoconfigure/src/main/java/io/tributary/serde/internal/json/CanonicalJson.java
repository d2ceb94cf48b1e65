package io.tributary.serde.internal.json;

import io.tributary.internal.Types;
import io.tributary.serde.internal.format.TopicWarnings;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Function;
import org.springframework.core.ResolvableType;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonGeneratorDelegate;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** Writes equal keys as equal bytes: decimals without trailing zeros, times in UTC, and maps and sets in order. */
public final class CanonicalJson {

    private static final JsonMapper MAPPER = JsonMappers.keyBuilder(JsonFactory.builder()
                    .addDecorator((factory, generator) -> new Decimals(generator))
                    .build())
            .defaultTimeZone(TimeZone.getTimeZone(ZoneOffset.UTC))
            .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
            .addModule(Timestamps.writing())
            .addModule(new SimpleModule()
                    .addSerializer(Set.class, Types.<ValueSerializer<Object>>checked(new Sets()))
                    .addSerializer(CharSequence.class, ToStringSerializer.instance))
            .build();

    private CanonicalJson() {}

    public static Function<Object, byte[]> writer(ResolvableType type, TopicWarnings warnings) {
        return new JsonSerde(MAPPER, type, warnings)::write;
    }

    public static byte[] write(Object value) {
        return MAPPER.writeValueAsBytes(value);
    }

    private static final class Decimals extends JsonGeneratorDelegate {

        /** Beyond this, a whole number keeps its exponent, which a short text could make as large as it likes. */
        private static final int MAX_ZEROS = 100;

        Decimals(JsonGenerator generator) {
            super(generator, false);
        }

        @Override
        public JsonGenerator writeNumber(BigDecimal number) {
            BigDecimal stripped = number.stripTrailingZeros();
            return super.writeNumber(
                    stripped.scale() < 0 && stripped.scale() >= -MAX_ZEROS
                            ? stripped.setScale(0, RoundingMode.UNNECESSARY)
                            : stripped);
        }
    }

    private static final class Sets extends ValueSerializer<Set<?>> {

        @Override
        public void serialize(Set<?> set, JsonGenerator generator, SerializationContext context) {
            generator.writeStartArray();
            set.stream().map(MAPPER::writeValueAsString).sorted().forEach(generator::writeRawValue);
            generator.writeEndArray();
        }
    }
}
