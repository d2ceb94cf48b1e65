package io.tributary.command;

import org.jspecify.annotations.Nullable;

/**
 * Decides a command. Commands with one key are handled one at a time, in order.
 *
 * @param <K> the key of commands and events
 * @param <C> the command
 * @param <E> the event, or {@code Void}
 * @param <R> the response
 */
@FunctionalInterface
public interface CommandFunction<K, C, E, R> {

    /**
     * Returns the response, which may be null. Any exception but a rejection makes the command a dead letter, after any
     * retries, and gives the caller a {@link CommandFailedException}.
     *
     * @throws CommandRejectedException to refuse the command
     */
    @Nullable
    R handle(K key, C command, CommandContext<K, E> context) throws Exception;
}
