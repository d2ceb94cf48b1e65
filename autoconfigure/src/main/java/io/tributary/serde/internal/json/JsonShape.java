package io.tributary.serde.internal.json;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.time.temporal.TemporalAccessor;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsonFormatVisitors.JsonBooleanFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsonFormatVisitors.JsonIntegerFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonNumberFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonObjectFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonStringFormatVisitor;

/** Describes the JSON that a type of key is written as, with what decides its bytes and without what does not, such as the name of its class. */
public final class JsonShape extends JsonFormatVisitorWrapper.Base {

    /** Stands where only a value can tell. */
    public static final String UNKNOWN = "?";

    private static final JsonMapper KEYS =
            JsonMappers.keyBuilder(new JsonFactory()).build();

    /** Of Jackson's annotations, these give a name or concern only reading. */
    private static final Set<Class<?>> PLAIN =
            Set.of(JsonProperty.class, JsonAlias.class, JsonCreator.class, JsonIgnoreProperties.class);

    private final Set<JavaType> enclosing;
    private Object shape = UNKNOWN;

    private JsonShape(Set<JavaType> enclosing) {
        this.enclosing = enclosing;
    }

    public static String of(ResolvableType type) {
        return of(JsonSerde.javaType(KEYS, type), new HashSet<>());
    }

    private static String of(JavaType type, Set<JavaType> enclosing) {
        Class<?> raw = type.getRawClass();
        List<String> annotations = annotationsOf(raw);
        if (!annotations.isEmpty()) {
            return UNKNOWN + " with " + annotations;
        }
        JsonShape visitor = new JsonShape(enclosing);
        if (type.isConcrete() && !type.isContainerType() && !type.isJavaLangObject() && enclosing.add(type)) {
            try {
                KEYS.acceptJsonFormatVisitor(type, visitor);
            } catch (JacksonException forTheFirstKeyToTell) {
                return UNKNOWN;
            } finally {
                enclosing.remove(type);
            }
        }
        // A key of a class that is not final may be one of a subclass.
        return visitor.shape + (visitor.shape instanceof StringJoiner && !type.isFinal() ? UNKNOWN : "");
    }

    private static List<String> annotationsOf(Class<?> type) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(one -> Stream.of(
                        new AnnotatedElement[] {one},
                        one.getInterfaces(),
                        one.getDeclaredFields(),
                        one.getDeclaredMethods()))
                .flatMap(Stream::of)
                .flatMap(element -> Stream.of(element.getDeclaredAnnotations()))
                .map(Annotation::annotationType)
                .filter(kind -> kind.isAnnotationPresent(JacksonAnnotation.class) && !PLAIN.contains(kind))
                .map(Class::getSimpleName)
                .distinct()
                .sorted()
                .toList();
    }

    @Override
    public @Nullable JsonStringFormatVisitor expectStringFormat(JavaType type) {
        shape = type.isTypeOrSubTypeOf(TemporalAccessor.class) && !type.isEnumType()
                ? UNKNOWN + " as " + type.getRawClass().getSimpleName()
                : "text";
        return null;
    }

    @Override
    public @Nullable JsonIntegerFormatVisitor expectIntegerFormat(JavaType type) {
        shape = "number";
        return null;
    }

    /** It may be written as a whole number is. */
    @Override
    public @Nullable JsonNumberFormatVisitor expectNumberFormat(JavaType type) {
        shape = UNKNOWN + " as a fraction";
        return null;
    }

    @Override
    public @Nullable JsonBooleanFormatVisitor expectBooleanFormat(JavaType type) {
        shape = "boolean";
        return null;
    }

    @Override
    public JsonObjectFormatVisitor expectObjectFormat(JavaType type) {
        StringJoiner fields = new StringJoiner(", ", "{", "}");
        shape = fields;
        return new JsonObjectFormatVisitor.Base(getContext()) {
            @Override
            public void property(BeanProperty field) {
                fields.add(field.getName() + ": " + of(field.getType(), enclosing));
            }

            @Override
            public void optionalProperty(BeanProperty field) {
                property(field);
            }
        };
    }
}
