package io.tributary.serde.internal.state;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.serde.internal.json.JsonSerde;
import io.tributary.serde.internal.json.Timestamps;
import io.tributary.table.internal.index.Validity;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DefaultTyping;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.PolymorphicTypeValidator;

/** JSON of a value's fields, with the name of each class that the declared types do not fix. */
final class TypedJson {

    /** Its version byte tells it from plain JSON, which cannot start with a control character but white space. */
    private static final StoredFormat FORMAT = new StoredFormat("typed value", 1);

    private static final JsonMapper MAPPER = JsonMapper.builder()
            .annotationIntrospector(new NothingHidden())
            .changeDefaultVisibility(visibility -> visibility
                    .withVisibility(PropertyAccessor.GETTER, JsonAutoDetect.Visibility.NONE)
                    .withVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
                    .withVisibility(PropertyAccessor.SETTER, JsonAutoDetect.Visibility.NONE)
                    .withVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
                    .withVisibility(PropertyAccessor.CREATOR, JsonAutoDetect.Visibility.ANY))
            .addModule(Timestamps.readingAndWriting())
            .activateDefaultTyping(new ValueClasses(), DefaultTyping.NON_FINAL_AND_ENUMS)
            .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE, DateTimeFeature.NORMALIZE_DESERIALIZED_ZONE_ID)
            .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
            .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private final JavaType rootType;

    TypedJson(ResolvableType type) {
        this.rootType = MAPPER.getTypeFactory().constructParametricType(Root.class, JsonSerde.javaType(MAPPER, type));
    }

    static boolean wrote(byte[] stored) {
        return stored.length > 0 && stored[0] >= 1 && stored[0] < '\t';
    }

    byte[] write(Object value) {
        return FORMAT.writer()
                .bytes(MAPPER.writerFor(rootType).writeValueAsBytes(new Root<>(value)))
                .toBytes();
    }

    Object read(byte[] stored) {
        return MAPPER.<Root<?>>readValue(FORMAT.reader(stored).bytes(), rootType)
                .value();
    }

    /** Jackson writes a root value as its declared class, but a field as the class that it has. */
    private record Root<T>(T value) {}

    /** What annotations hide from a topic or shorten for it is still part of the state. */
    private static final class NothingHidden extends JacksonAnnotationIntrospector {

        private static final long serialVersionUID = 1L;

        @Override
        public boolean hasIgnoreMarker(MapperConfig<?> config, AnnotatedMember member) {
            return false;
        }

        @Override
        public JsonIgnoreProperties.Value findPropertyIgnoralByName(MapperConfig<?> config, Annotated annotated) {
            return JsonIgnoreProperties.Value.empty();
        }

        @Override
        public JsonInclude.Value findPropertyInclusion(MapperConfig<?> config, Annotated annotated) {
            return JsonInclude.Value.empty();
        }

        @Override
        public JsonFormat.@Nullable Value findFormat(MapperConfig<?> config, Annotated annotated) {
            return null;
        }

        @Override
        public JsonProperty.@Nullable Access findPropertyAccess(MapperConfig<?> config, Annotated annotated) {
            return null;
        }
    }

    /**
     * The names come from the application's own store. Even so, where any class would fit, as in an {@code Object}, only
     * classes that are plain data are built.
     */
    private static final class ValueClasses extends PolymorphicTypeValidator.Base {

        private static final long serialVersionUID = 1L;
        private static final List<Class<?>> DATA = List.of(
                Number.class,
                CharSequence.class,
                Boolean.class,
                Character.class,
                Collection.class,
                Map.class,
                Date.class,
                UUID.class,
                Optional.class,
                TemporalAccessor.class,
                TemporalAmount.class,
                ZoneId.class);

        @Override
        public Validity validateSubType(DatabindContext context, JavaType base, JavaType actual) {
            boolean declaredByUser =
                    !base.isArrayType() && !base.getRawClass().getName().startsWith("java.");
            return declaredByUser || base.hasRawClass(actual.getRawClass()) || isData(actual.getRawClass())
                    ? Validity.ALLOWED
                    : Validity.DENIED;
        }

        private static boolean isData(Class<?> type) {
            if (type.isArray()) {
                return type.getComponentType().isPrimitive() || isData(type.getComponentType());
            }
            return type.isRecord()
                    || Enum.class.isAssignableFrom(type)
                    || JsonNode.class.isAssignableFrom(type)
                    || (type.getName().startsWith("java.")
                            && DATA.stream().anyMatch(kind -> kind.isAssignableFrom(type)));
        }
    }
}
