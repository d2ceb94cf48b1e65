package io.tributary.serde.internal.json;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.tributary.internal.Text;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Tells whether JSON is of another record of a sealed type than the one that is wanted, as its {@code @type} says. */
record Siblings(JsonMapper mapper, Set<String> own, Set<String> others) {

    /** Null if the type belongs to no sealed one. */
    static @Nullable Siblings of(Class<?> type, JsonMapper mapper) {
        Set<String> own = namesIn(Stream.of(type));
        Set<String> others = namesIn(sealedParents(type));
        others.removeAll(own);
        return others.isEmpty() || !SealedTypes.leaves(type).allMatch(leaf -> leaf.isRecord() && !hasOwnTypeField(leaf))
                ? null
                : new Siblings(mapper, own, others);
    }

    boolean include(byte[] json) {
        try (JsonParser parser = mapper.createParser(json)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                for (String field = parser.nextName(); field != null; field = parser.nextName()) {
                    if (parser.nextToken() == JsonToken.VALUE_STRING && field.equals(SealedTypes.TYPE)) {
                        return include(parser.getString());
                    }
                    parser.skipChildren();
                }
            }
            return false;
        } catch (StreamReadException leftToTheReader) {
            return false;
        }
    }

    boolean include(JsonNode json) {
        return json.path(SealedTypes.TYPE).isString()
                && include(json.path(SealedTypes.TYPE).asString());
    }

    /** A name that none of them has may be that of a record which only the writer knows so far. */
    private boolean include(String name) {
        String simple = own.contains(name) || others.contains(name)
                ? name
                : name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1)
                        .strip();
        if (!own.contains(simple) && !others.contains(simple)) {
            throw DatabindException.from(
                    (JsonParser) null,
                    "Its @type is \"" + Text.line(name) + "\", which is neither " + own + " nor one of " + others);
        }
        return others.contains(simple);
    }

    private static boolean hasOwnTypeField(Class<?> record) {
        return Stream.of(record.getDeclaredFields())
                .flatMap(field -> Stream.ofNullable(field.getAnnotation(JsonProperty.class)))
                .anyMatch(named -> named.value().equals(SealedTypes.TYPE));
    }

    private static Stream<Class<?>> sealedParents(Class<?> type) {
        return Stream.of(type.getInterfaces())
                .filter(Class::isSealed)
                .flatMap(parent -> Stream.concat(Stream.of(parent), sealedParents(parent)));
    }

    /** The user's annotations may give a record other names than its own. */
    private static Set<String> namesIn(Stream<Class<?>> types) {
        return types.flatMap(SealedTypes::leaves)
                .flatMap(leaf -> Stream.concat(
                        Stream.concat(
                                Stream.of(leaf.getSimpleName()),
                                Stream.ofNullable(leaf.getAnnotation(JsonTypeName.class))
                                        .map(JsonTypeName::value)),
                        sealedParents(leaf)
                                .flatMap(parent -> Stream.ofNullable(parent.getAnnotation(JsonSubTypes.class)))
                                .flatMap(listed -> Stream.of(listed.value()))
                                .filter(entry -> entry.value() == leaf)
                                .flatMap(entry -> Stream.concat(Stream.of(entry.name()), Stream.of(entry.names())))))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toCollection(() -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER)));
    }
}
