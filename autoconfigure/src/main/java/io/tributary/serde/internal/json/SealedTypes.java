package io.tributary.serde.internal.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.json.JsonMapper;

/** Lets a sealed interface of records be a topic's type with no annotations. The field {@code @type} names the record. */
public final class SealedTypes {
    static final String TYPE = "@type";

    private SealedTypes() {}

    /** The same mapper for any other type, and for one that Jackson has already been told how to read. */
    public static JsonMapper mapperFor(Class<?> type, JsonMapper mapper) {
        List<Class<?>> leaves = leaves(type).distinct().toList();
        boolean fits = type.isSealed()
                && leaves.stream().allMatch(Class::isRecord)
                && leaves.stream().map(Class::getSimpleName).distinct().count() == leaves.size();
        return fits && !isReadable(type, mapper)
                ? mapper.rebuild()
                        .addMixIn(type, Named.class)
                        .registerSubtypes(leaves)
                        .build()
                : mapper;
    }

    public static Stream<Class<?>> leaves(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses()).flatMap(SealedTypes::leaves)
                : Stream.of(type);
    }

    private static boolean isReadable(Class<?> type, JsonMapper mapper) {
        try {
            mapper.readValue("{}", type);
            return true;
        } catch (JacksonException ex) {
            return !(ex instanceof InvalidDefinitionException);
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = TYPE)
    private interface Named {}
}
