package io.tributary.topology.internal.shape;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Types;
import io.tributary.plan.internal.StepBean;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

/**
 * Gets the results out of what a step's code returns: first out of an {@link Optional}, and then out of a collection.
 *
 * @param element the type that is left
 */
public record Unwrapping(ResolvableType element, boolean optional, boolean flatten) {
    /** A stream may have no end, and all of one record's results must fit into memory and into a transaction. */
    private static final int MAX_ELEMENTS = 100_000;

    /** Takes the type that the bean's code is declared to return. */
    public static Unwrapping of(StepBean bean, ShapeSettings settings, ResolvableType returned) {
        ResolvableType type = bean.awaited(returned);
        boolean optional = type.toClass() == Optional.class;
        type = optional ? type.getGeneric(0) : type;
        if (settings.flatten()) {
            Class<?> container = Stream.class.isAssignableFrom(type.toClass()) ? Stream.class : Iterable.class;
            if (!container.isAssignableFrom(type.toClass())) {
                throw bean.invalid(
                        "has flatten = true, but returns a " + type + ".",
                        "Return an Iterable or a Stream, or remove flatten.");
            }
            type = type.as(container).getGeneric(0);
        }
        bean.rejectFuture(type, "Return one CompletableFuture of the whole result.");
        return new Unwrapping(Types.withoutWildcard(type), optional, settings.flatten());
    }

    /** Reads a collection to its end. That may run the step's code, so it is part of the call. Anything else is returned as it is. */
    public @Nullable Object collect(@Nullable Object returned) {
        if (!flatten || returned instanceof Elements || returned instanceof CompletionStage) {
            return returned;
        }
        Object container = returned instanceof Optional<?> maybe ? maybe.orElse(null) : returned;
        try (Stream<?> stream = container instanceof Iterable<?> iterable
                ? StreamSupport.stream(iterable.spliterator(), false)
                : container instanceof Stream<?> given ? given : Stream.empty()) {
            List<?> elements = stream.limit(MAX_ELEMENTS + 1).toList();
            Assert.state(elements.size() <= MAX_ELEMENTS, "The result has over " + MAX_ELEMENTS + " elements");
            Assert.state(!elements.contains(null), "An element of the result is null");
            return new Elements(elements);
        }
    }

    List<?> elementsOf(@Nullable Object returned) {
        return ((Elements) requireNonNull(collect(returned))).all();
    }

    private record Elements(List<?> all) {}
}
