package io.tributary.serde.internal.state;

import io.tributary.internal.Text;
import io.tributary.serde.internal.json.JsonSerde;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsonFormatVisitors.JsonObjectFormatVisitor;

/** Finds at startup what a type alone shows: that its JSON could not be read back, or would hold nothing. */
public record StorableTypes(JsonMapper mapper) {

    /** Why JSON of this type could not be read back, or null if only a value can tell. */
    public @Nullable String whyUnreadable(ResolvableType type) {
        return type.toClass() == Object.class
                ? "JSON does not keep the class of an Object"
                : whyUnreadable(type, new HashSet<>());
    }

    /** Whether every value of this class would be written as {@code {}}, although it has fields. */
    public boolean isWrittenEmpty(ResolvableType type) {
        Class<?> raw = type.toClass();
        if (Stream.of(raw.getDeclaredFields())
                .allMatch(field -> Modifier.isStatic(field.getModifiers()) || field.isSynthetic())) {
            return false;
        }
        List<Boolean> empty = new ArrayList<>();
        mapper.acceptJsonFormatVisitor(JsonSerde.javaType(mapper, type), new JsonFormatVisitorWrapper.Base() {
            @Override
            public @Nullable JsonObjectFormatVisitor expectObjectFormat(JavaType visited) {
                ValueSerializer<?> serializer = getContext().findValueSerializer(visited);
                empty.add(serializer.getClass().getName().startsWith("tools.jackson.")
                        && !serializer.properties().hasNext());
                return null;
            }
        });
        return empty.contains(true) && !Modifier.isAbstract(raw.getModifiers());
    }

    /** Looks into type arguments, and into record components unless an annotation may tell Jackson what to do. */
    private @Nullable String whyUnreadable(ResolvableType type, Set<String> seen) {
        if (!seen.add(type.toString())) {
            return null;
        }
        try {
            mapper.readerFor(JsonSerde.javaType(mapper, type)).readValue("{}");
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
}
