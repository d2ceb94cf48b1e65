package io.tributary.topology.internal.shape;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.path.KeySelector;
import io.tributary.runtime.internal.StepTask;
import io.tributary.serde.internal.Codecs;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

/**
 * Picks a result's topic by one of its properties.
 *
 * @param topics the topic for each value
 * @param fallback the topic for any other value, if there is one
 */
public record Routes(
        String path,
        KeySelector selector,
        Map<String, String> topics,
        @Nullable String fallback) {

    /** Null if the step has no routes. */
    static @Nullable Routes of(StepBean bean, ShapeSettings settings, ResolvableType type) {
        List<String> pairs = bean.pairs("routes", settings.routes());
        String path = Text.orNull(settings.routeBy());
        if ((path == null) != pairs.isEmpty()) {
            throw bean.invalid(
                    path == null ? "has routes, but no routeBy." : "has routeBy, but no routes.",
                    "Set both, as in routeBy = \"country\", routes = {\"NL=orders-nl\"}.");
        }
        if (path == null) {
            return null;
        }
        KeySelector selector = requireNonNull(KeySelector.of(
                bean,
                new KeySelector.Attribute("routeBy", path),
                new KeySelector.Attribute("", null),
                null,
                type,
                null));
        Map<String, String> topics = new LinkedHashMap<>();
        for (String pair : pairs) {
            int split = pair.lastIndexOf('=');
            if (split < 0
                    || topics.put(
                                    pair.substring(0, split).strip(),
                                    pair.substring(split + 1).strip())
                            != null) {
                throw bean.invalid(
                        "has the route \"" + Text.line(pair) + "\", which "
                                + (split < 0 ? "names no topic." : "repeats a value."),
                        "Give each value one route, written as value=topic.");
            }
        }
        requireMatchable(bean, selector.type().toClass(), topics.keySet());
        return new Routes(path, selector, topics, Text.orNull(settings.to()));
    }

    /** Gives the topic for a result, or throws if it has none. An exact value wins over one that differs in letter case. */
    Function<Object, String> chooser(StepTask task, Codecs codecs) {
        KeyValueMapper<Object, Object, Object> reader = selector.factory().create(task::bean, codecs);
        Map<String, String> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        topics.forEach(anyCase::putIfAbsent);
        return result -> {
            Object found = reader.apply(null, result);
            String value = found == null
                    ? null
                    : found instanceof Enum<?> constant
                            ? constant.name()
                            : found.toString().strip();
            String routed = value == null ? null : topics.getOrDefault(value, anyCase.get(value));
            String topic = routed != null ? routed : fallback;
            Assert.state(
                    topic != null,
                    () -> "The result's " + path + " is " + Text.line(value)
                            + ", which has no route, and the step has no 'to'");
            return topic;
        };
    }

    private static void requireMatchable(StepBean bean, Class<?> type, Set<String> values) {
        if (type.isArray()
                || Collection.class.isAssignableFrom(type)
                || Map.class.isAssignableFrom(type)
                || type == Optional.class) {
            throw bean.invalid(
                    "routes by a " + type.getSimpleName() + ".", "Route by a text, a number, a boolean or an enum.");
        }
        List<String> valid = type == Boolean.class
                ? List.of("true", "false")
                : type.isEnum()
                        ? Stream.of(type.getEnumConstants())
                                .map(constant -> ((Enum<?>) constant).name())
                                .toList()
                        : List.copyOf(values);
        for (String value : values) {
            if (valid.stream().noneMatch(value::equalsIgnoreCase)) {
                throw bean.invalid(
                        "has a route for \"" + Text.line(value) + "\", which is no " + type.getSimpleName() + ".",
                        StartupException.oneOf(valid));
            }
        }
    }
}
