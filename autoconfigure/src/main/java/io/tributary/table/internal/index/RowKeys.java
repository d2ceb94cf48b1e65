package io.tributary.table.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.Types;
import io.tributary.internal.storage.Ordering;
import io.tributary.plan.internal.path.PropertyPath;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.json.CanonicalJson;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ObjectUtils;
import tools.jackson.databind.JsonNode;

/**
 * What a row is found by, in place of its table's key.
 *
 * @param name tells it from any other way to get keys from the same rows
 * @param type that of one key
 * @param read gives a key, a collection of keys or null, from the table's key and the row
 */
public record RowKeys(
        String name,
        ResolvableType type,
        boolean needsTableKey,
        BiFunction<@Nullable Object, Object, @Nullable Object> read) {
    /** For a lookup in which only the range counts. */
    public static final RowKeys NONE = new RowKeys("", ResolvableType.forClass(String.class), false, (key, row) -> "");

    public static RowKeys ofTableKey(ResolvableType type) {
        return new RowKeys("its key", type, true, (key, row) -> key);
    }

    /** What a path finds in a map or a tree is converted to the wanted type. */
    public static RowKeys ofPath(String text, PropertyPath path, ResolvableType wanted, Codecs codecs) {
        if (!path.isUntyped()) {
            return new RowKeys(text, elementOf(path.type()), false, (key, row) -> path.read(row));
        }
        Function<Object, Object> converter = codecs.converter(wanted);
        return new RowKeys(
                text + " as " + wanted,
                wanted,
                false,
                (key, row) -> elementsOf(path.read(row)).map(converter).toList());
    }

    public static ResolvableType elementOf(ResolvableType type) {
        return Collection.class.isAssignableFrom(type.toClass())
                ? type.asCollection().getGeneric(0)
                : type.isArray() && type.toClass() != byte[].class
                        ? Types.boxed(type.getComponentType())
                        : type.toClass() == Optional.class ? type.getGeneric(0) : type;
    }

    /** Whether a key of that type could equal one of these. Numbers are compared by value, whatever their types. */
    public boolean canMatch(ResolvableType other) {
        Ordering ordering = Ordering.of(type.toClass());
        return type.isAssignableFrom(other)
                || other.isAssignableFrom(type)
                || (ordering != Ordering.CONSTANT && ordering != null && ordering == Ordering.of(other.toClass()));
    }

    /** Equal keys give equal bytes. */
    public static byte[] encode(Object key) {
        if (key instanceof CharSequence text) {
            return text.toString().getBytes(UTF_8);
        }
        if (key instanceof Number) {
            return Ordering.NUMBER.encode(key);
        }
        if (key instanceof Instant
                || key instanceof OffsetDateTime
                || key instanceof ZonedDateTime
                || key instanceof Date) {
            return Ordering.INSTANT.encode(key);
        }
        return key instanceof byte[] bytes ? bytes : CanonicalJson.write(key);
    }

    List<byte[]> of(@Nullable Object tableKey, Object row) {
        Object found = read.apply(tableKey, row);
        return found instanceof String text
                ? List.of(encode(text))
                : elementsOf(found).map(RowKeys::encode).toList();
    }

    private static Stream<?> elementsOf(@Nullable Object found) {
        Stream<?> all = found instanceof Collection<?> many
                ? many.stream()
                : found instanceof JsonNode node && node.isArray()
                        ? node.valueStream().filter(element -> !element.isNull())
                        : found instanceof Optional<?> maybe
                                ? maybe.stream()
                                : ObjectUtils.isArray(found) && !(found instanceof byte[])
                                        ? Stream.of(ObjectUtils.toObjectArray(found))
                                        : Stream.ofNullable(found);
        return all.filter(Objects::nonNull);
    }
}
