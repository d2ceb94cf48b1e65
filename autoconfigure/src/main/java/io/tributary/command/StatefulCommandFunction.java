package io.tributary.command;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides a command from the state of its key. Commands with one key are handled one at a time, in order, and the state, the
 * events and the response are committed together or not at all.
 *
 * @param <K> the key of commands, states and events
 * @param <C> the command
 * @param <S> the state
 * @param <E> the event, or {@code Void}
 * @param <R> the response
 */
@FunctionalInterface
public interface StatefulCommandFunction<K, C, S, E, R> {
    /** As {@link CommandFunction#handle}. A rejection or an exception changes nothing. */
    @Nullable
    R handle(K key, C command, StatefulCommandContext<K, S, E> context) throws Exception;

    /**
     * A handler whose state follows from its events. It emits them under the command's key, and responds with the state after
     * them. A command that gives no events leaves the version as it is.
     *
     * @param initial the state of a key that has none
     * @param decide gives a command's events, or throws a {@link CommandRejectedException}
     * @param evolve gives the state after one event; null deletes it
     */
    static <K, C, S, E> StatefulCommandFunction<K, C, S, E, S> eventSourced(
            Supplier<? extends S> initial,
            BiFunction<? super S, ? super C, ? extends List<? extends E>> decide,
            BiFunction<? super S, ? super E, ? extends @Nullable S> evolve) {
        return (key, command, context) -> {
            for (E event : decide.apply(context.state().orElseGet(initial), command)) {
                context.setState(evolve.apply(context.state().orElseGet(initial), event));
                context.emit(key, event);
            }
            return context.state().orElseGet(initial);
        };
    }
}
