package io.tributary.command;

import java.util.Optional;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link CommandFunction} can see and do during one call.
 *
 * @param <K> the key of events
 * @param <E> the event
 */
public interface CommandContext<K, E> {

    /**
     * Adds an event, or a tombstone for null. Events are written only if the function returns. They inherit the
     * command's headers, except those that address the reply.
     */
    void emit(K key, @Nullable E event);

    /** The command's id, if its sender gave one. Tributary's clients always do. */
    Optional<String> commandId();

    /** A copy of the command's headers. */
    Headers headers();
}
