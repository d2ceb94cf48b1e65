package io.tributary.serde.internal;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.tributary.internal.Text;
import io.tributary.internal.settings.Settings;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.ResolvableType;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.PolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.TypeFactory;

/** JSON serdes. The type always comes from the bean, never from the record. */
final class Json {

    private final JsonMapper values;
    private final JsonMapper keys;

    Json(JsonMapper boot, Settings settings) {
        JsonMapper.Builder builder = lenient(boot.rebuild());
        DeserializationFeature omitted = DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES;
        if (settings.has(
                ConfigurationPropertyName.of("spring.jackson.deserialization." + Text.dashed(omitted.name())))) {
            builder.configure(omitted, boot.isEnabled(omitted));
        }
        this.values = builder.build();
        this.keys = lenient(JsonMapper.builder())
                .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .build();
    }

    Serde<Object> serde(ResolvableType type, boolean key) {
        JsonMapper mapper = key ? keys : values;
        JavaType javaType = javaType(type);
        ObjectReader reader = mapper.readerFor(javaType);
        // A subclass must be written with its own fields, so only a final type can fix the serializer in advance.
        ObjectWriter writer =
                javaType.isFinal() || javaType.isContainerType() ? mapper.writerFor(javaType) : mapper.writer();
        return Serdes.serdeFrom(
                (topic, value) -> value == null ? null : writer.writeValueAsBytes(value),
                (topic, bytes) -> bytes == null ? null : reader.readValue(bytes));
    }

    /** Why JSON of this type could not be read back as what was written, or null if it could. */
    @Nullable
    String whyUnreadable(ResolvableType type) {
        if (type.toClass() == Object.class) {
            return "JSON does not keep the class of an Object";
        }
        return whyUnreadable(type, new HashSet<>());
    }

    /** Looks into type arguments, and into record components unless an annotation may tell Jackson what to do. */
    private @Nullable String whyUnreadable(ResolvableType type, Set<String> seen) {
        if (!seen.add(type.toString())) {
            return null;
        }
        try {
            values.readerFor(javaType(type)).readValue("{}");
        } catch (InvalidDefinitionException ex) {
            return Text.line(ex.getOriginalMessage());
        } catch (JacksonException ex) {
            // The type is fine; it only refuses an empty object.
        }
        Class<?> raw = type.toClass();
        Stream<ResolvableType> parts = raw.isRecord()
                ? Stream.of(raw.getRecordComponents())
                        .filter(part -> raw.getAnnotations().length == 0
                                && part.getAccessor().getAnnotations().length == 0)
                        .map(part -> ResolvableType.forType(part.getGenericType(), type))
                : raw.getName().startsWith("java.util.") ? Stream.of(type.getGenerics()) : Stream.of();
        return parts.map(part -> whyUnreadable(part, seen))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    Object convert(Object value, ResolvableType type) {
        return keys.convertValue(value, javaType(type));
    }

    /** Built from the parts, as a type that came through a type variable has no {@link Type} of its own. */
    private JavaType javaType(ResolvableType type) {
        TypeFactory factory = values.getTypeFactory();
        if (type.isArray()) {
            return factory.constructArrayType(javaType(type.getComponentType()));
        }
        if (!type.hasGenerics() || type.getType() instanceof Class) {
            return factory.constructType(type.toClass());
        }
        return factory.constructParametricType(
                type.toClass(),
                Stream.of(type.getGenerics()).map(this::javaType).toArray(JavaType[]::new));
    }

    private static JsonMapper.Builder lenient(JsonMapper.Builder builder) {
        return builder.disable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES, MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
                .polymorphicTypeValidator(new NoClassNames())
                .addModule(
                        new SimpleModule("tributary") {
                            private static final long serialVersionUID = 1L;

                            @Override
                            public void setupModule(SetupContext context) {
                                super.setupModule(context);
                                context.appendAnnotationIntrospector(new CaseMatters());
                                context.addDeserializerModifier(new WholeNumbers());
                            }
                        }.addDeserializer(Class.class, new NoClassValues()));
    }

    /** Letter case is ignored, except in a type with two properties that differ in nothing else. */
    private static final class CaseMatters extends NopAnnotationIntrospector {

        private static final long serialVersionUID = 1L;

        @Override
        public JsonFormat.@Nullable Value findFormat(MapperConfig<?> config, Annotated annotated) {
            Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            if (annotated instanceof AnnotatedClass type) {
                for (AnnotatedField field : type.fields()) {
                    JsonProperty renamed = field.getAnnotation(JsonProperty.class);
                    if (!names.add(renamed == null || renamed.value().isEmpty() ? field.getName() : renamed.value())) {
                        return JsonFormat.Value.empty()
                                .withoutFeature(JsonFormat.Feature.ACCEPT_CASE_INSENSITIVE_PROPERTIES);
                    }
                }
            }
            return null;
        }
    }

    private static final class NoClassNames extends PolymorphicTypeValidator.Base {

        private static final long serialVersionUID = 1L;

        @Override
        public Validity validateSubClassName(DatabindContext context, JavaType base, String name) {
            return Validity.DENIED;
        }
    }

    private static final class NoClassValues extends ValueDeserializer<Class<?>> {

        @Override
        public Class<?> deserialize(JsonParser parser, DeserializationContext context) {
            return context.reportInputMismatch(Class.class, "A record may not name a class");
        }
    }
}
