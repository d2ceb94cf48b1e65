package io.tributary.table.internal.index;

import io.tributary.internal.StartupException;
import io.tributary.internal.storage.Ordering;
import io.tributary.plan.internal.path.PropertyPath;
import io.tributary.serde.internal.Codecs;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * The range in which a row is valid.
 *
 * @param name tells it from any other range of the same rows
 * @param type the type of its start
 */
public record Validity(
        String name,
        ResolvableType type,
        Ordering ordering,
        Function<Object, @Nullable Object> from,
        Function<Object, @Nullable Object> until) {

    /**
     * Checks the paths against the row's type.
     *
     * @param assumed the type for a path through a map or a tree, if anything tells it
     * @param error makes the error from the problem and the remedy
     */
    public static Validity of(
            String from,
            @Nullable String until,
            ResolvableType row,
            @Nullable ResolvableType assumed,
            Codecs codecs,
            BiFunction<String, String, StartupException> error) {
        PropertyPath start = path("validFrom", from, row, error);
        ResolvableType type = start.isUntyped() ? assumed : start.type();
        Ordering ordering = type == null ? null : Ordering.of(type.toClass());
        if (type == null || ordering == null) {
            throw error.apply(
                    "has validFrom \"" + from + "\", "
                            + (type == null
                                    ? "whose type only a record could tell."
                                    : "a " + type + ", which has no order."),
                    "Declare it as a number, a text, an enum, or a date or time of java.time.");
        }
        Validity open = new Validity(from + " as " + type, type, ordering, reader(start, type, codecs), any -> null);
        return until == null
                ? open
                : new Validity(
                        open.name + " until " + until,
                        type,
                        ordering,
                        open.from,
                        open.comparable("validUntil", until, row, codecs, error));
    }

    /** Reads another path, whose values must be comparable with the range's start. */
    public Function<Object, @Nullable Object> comparable(
            String attribute,
            String text,
            ResolvableType root,
            Codecs codecs,
            BiFunction<String, String, StartupException> error) {
        PropertyPath path = path(attribute, text, root, error);
        if (!path.isUntyped() && !isComparable(path.type().toClass())) {
            throw error.apply(
                    "has " + attribute + " \"" + text + "\", a " + path.type()
                            + ", which cannot be compared with its validFrom, a " + type + ".",
                    "Give both the same type.");
        }
        return reader(path, type, codecs);
    }

    public boolean isComparable(Class<?> other) {
        return ordering == Ordering.CONSTANT ? type.toClass().isAssignableFrom(other) : Ordering.of(other) == ordering;
    }

    public static PropertyPath path(
            String attribute, String text, ResolvableType root, BiFunction<String, String, StartupException> error) {
        return new PropertyPath(
                text,
                root,
                (problem, remedy) -> error.apply("has " + attribute + " \"" + text + "\", " + problem, remedy));
    }

    private static Function<Object, @Nullable Object> reader(PropertyPath path, ResolvableType type, Codecs codecs) {
        if (!path.isUntyped()) {
            return path::read;
        }
        // A whole number on one side must not refuse a fraction on the other.
        Function<Object, Object> converter = codecs.converter(
                Number.class.isAssignableFrom(type.toClass()) ? ResolvableType.forClass(BigDecimal.class) : type);
        return root -> Optional.ofNullable(path.read(root)).map(converter).orElse(null);
    }
}
