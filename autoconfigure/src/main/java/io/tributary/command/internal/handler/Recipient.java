package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.json.SealedTypes;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

/**
 * A topic that a handler may send commands to.
 *
 * @param handler null if none of this application reads it, so that the types are those of what is sent
 */
record Recipient(
        Sink sink, @Nullable StepSpec handler, Function<Class<?>, Codec> keys, Function<Class<?>, Codec> commands) {

    static Recipient of(Sink sink, @Nullable StepSpec handler, Codecs codecs) {
        String topic = sink.topic();
        Map<Class<?>, Codec> keys = new ConcurrentHashMap<>();
        Map<Class<?>, Codec> commands = new ConcurrentHashMap<>();
        return new Recipient(
                sink,
                handler,
                type -> keys.computeIfAbsent(
                        type,
                        unused -> codecs.keys(
                                topic,
                                handler != null ? requireNonNull(handler.keyType()) : ResolvableType.forClass(type))),
                type -> commands.computeIfAbsent(
                        type,
                        unused -> codecs.values(
                                topic, handler != null ? handler.valueType() : ResolvableType.forClass(family(type)))));
    }

    byte[] key(Object key, Headers headers) {
        require("key", key, handler == null ? null : handler.keyType());
        return requireNonNull(keys.apply(key.getClass()).encode(key, headers));
    }

    byte[] command(Object command, Headers headers) {
        require("command", command, handler == null ? null : handler.valueType());
        return requireNonNull(commands.apply(command.getClass()).encode(command, headers));
    }

    private void require(String what, @Nullable Object value, @Nullable ResolvableType type) {
        Assert.notNull(value, () -> "A " + what + " for '" + sink.topic() + "' is null");
        if (type != null && !type.toClass().isInstance(value)) {
            throw new IllegalArgumentException(
                    "A " + value.getClass().getName() + " is no " + what + " for '" + sink.topic() + "'. "
                            + StartupException.oneOf(SealedTypes.leaves(type.toClass())
                                    .map(Class::getSimpleName)
                                    .toList()));
        }
    }

    /** A record is written with its name only as one of its sealed type. */
    private static Class<?> family(Class<?> type) {
        return Stream.of(type.getInterfaces())
                .filter(Class::isSealed)
                .filter(one -> !one.getName().startsWith("java."))
                .findFirst()
                .<Class<?>>map(Recipient::family)
                .orElse(type);
    }
}
