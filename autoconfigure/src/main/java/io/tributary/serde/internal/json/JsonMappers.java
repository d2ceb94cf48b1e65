package io.tributary.serde.internal.json;

import io.tributary.internal.Text;
import io.tributary.internal.settings.Settings;
import io.tributary.serde.internal.format.SerdeRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.bean.BeanSerializerBase;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** The mappers for topics. Values start from Boot's mapper, and keys from a plain one. */
public final class JsonMappers {

    private final JsonMapper boot;
    private final Settings settings;
    private final Map<List<?>, JsonMapper> built = new ConcurrentHashMap<>();

    public JsonMappers(JsonMapper boot, Settings settings) {
        this.boot = boot;
        this.settings = settings;
    }

    /** The mapper for plain JSON. */
    public JsonMapper forRequest(SerdeRequest request) {
        return forRequest(request, null);
    }

    /** The mapper for JSON from a known writer, if one is given. */
    public JsonMapper forRequest(SerdeRequest request, @Nullable Dialect dialect) {
        JsonMapper mapper = built.computeIfAbsent(
                Arrays.asList(request.key(), request.epochUnit(), request.strictness(), dialect),
                unused -> build(request, dialect));
        return request.key() ? mapper : SealedTypes.mapperFor(request.type().toClass(), mapper);
    }

    /** Reads as the first release did. What it stored must be read the same way for as long as it is stored. */
    public JsonMapper firstRelease() {
        return built.computeIfAbsent(List.of(), unused -> {
            JsonMapper.Builder builder = boot.rebuild();
            setDefault(builder, DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES, true);
            return builder.disable(
                            DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                            DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                    .enable(
                            MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES,
                            MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
                    .polymorphicTypeValidator(new NoClassNames())
                    .addModule(new Modifiers(List.of(new WholeNumbers()), true))
                    .build();
        });
    }

    /** Keys are compact and in declaration order, whatever {@code spring.jackson.*} says, as their bytes choose a partition. */
    static JsonMapper.Builder keyBuilder(JsonFactory factory) {
        return JsonMapper.builder(factory)
                .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);
    }

    private JsonMapper build(SerdeRequest request, @Nullable Dialect dialect) {
        boolean follows = !request.key();
        boolean strict = request.strictness() == SerdeRequest.Strictness.STRICT;
        boolean mayRefuse = follows && !request.isStored();
        JsonMapper.Builder builder = follows ? boot.rebuild() : keyBuilder(new JsonFactory());
        setDefault(builder, DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, mayRefuse);
        setDefault(builder, DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES, mayRefuse);
        setDefault(builder, DeserializationFeature.ACCEPT_FLOAT_AS_INT, follows);
        if (strict) {
            builder.enable(
                    DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
        }
        if (dialect != null) {
            builder.addModule(
                    dialect.module()); // what Jackson is given first wraps all the rest, and so is the first to see a
            // value
        }
        List<ValueDeserializerModifier> modifiers = new ArrayList<>(List.of(new Constructors()));
        if (!builder.isEnabled(DeserializationFeature.ACCEPT_FLOAT_AS_INT)) {
            modifiers.add(new WholeNumbers());
        }
        // Jackson's own matching lets the later of "p" and "P" win, so ours takes its place.
        builder.disable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES);
        modifiers.add(new FieldNames(
                !follows || isOnOrUnset(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES), request.strictness()));
        if (!follows || isOnOrUnset(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)) {
            builder.enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS);
            modifiers.add(new EnumNames());
        }
        if (!follows || !isSet("deserialization", DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)) {
            modifiers.add(new ExactNumbers());
            if (!follows || !isSet("datatype.json-node", JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)) {
                builder.enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS);
            }
        }
        modifiers.add(new Times(
                request.epochUnit(), dialect == null ? null : dialect.unitRemedy(), !request.isAsSecondRelease()));
        builder.addModule(Timestamps.writing());
        return builder.polymorphicTypeValidator(new NoClassNames())
                .addModule(new Modifiers(modifiers, false))
                .build();
    }

    /** Turns the feature off, unless the user has a setting for it that is to be followed. */
    private void setDefault(JsonMapper.Builder builder, DeserializationFeature feature, boolean followUser) {
        builder.configure(feature, followUser && isSet("deserialization", feature) && boot.isEnabled(feature));
    }

    private boolean isOnOrUnset(MapperFeature feature) {
        return !isSet("mapper", feature) || boot.isEnabled(feature);
    }

    private boolean isSet(String section, Enum<?> feature) {
        return settings.has(
                ConfigurationPropertyName.of("spring.jackson." + section + "." + Text.dashed(feature.name())));
    }

    /**
     * What a format knows about the program that wrote its JSON.
     *
     * @param unitRemedy how to make that program say the unit of its times, which then must not be assumed
     */
    public record Dialect(String unitRemedy, JacksonModule module) {}

    private static final class Modifiers extends SimpleModule {

        private static final long serialVersionUID = 1L;

        private final transient List<ValueDeserializerModifier> modifiers;
        private final boolean ignoresCase;

        Modifiers(List<ValueDeserializerModifier> modifiers, boolean ignoresCase) {
            super("tributary");
            this.modifiers = modifiers;
            this.ignoresCase = ignoresCase;
            addDeserializer(Class.class, new NoClassNames.AsValue());
        }

        @Override
        public void setupModule(SetupContext context) {
            super.setupModule(context);
            modifiers.forEach(context::addDeserializerModifier);
            context.addSerializerModifier(new CharSequences());
            if (ignoresCase) {
                context.appendAnnotationIntrospector(new CaseMatters());
            }
        }
    }

    /** Jackson would write Avro's strings as beans. */
    private static final class CharSequences extends ValueSerializerModifier {

        private static final long serialVersionUID = 1L;

        @Override
        public ValueSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription.Supplier type, ValueSerializer<?> standard) {
            return standard instanceof BeanSerializerBase && CharSequence.class.isAssignableFrom(type.getBeanClass())
                    ? ToStringSerializer.instance
                    : standard;
        }
    }
}
