package io.tributary.command;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link StatefulCommandFunction} can see and do during one call.
 *
 * @param <K> the key of events
 * @param <S> the state
 * @param <E> the event
 */
public interface StatefulCommandContext<K, S, E> extends CommandContext<K, E> {
    /** The state of the command's key, or what this call has set. It is this call's own copy; only {@link #setState} stores a change. */
    Optional<S> state();

    /** Replaces the state if the function returns. Null deletes it. */
    void setState(@Nullable S state);

    /** The version before this command: 0 at first, and one more for each accepted command that set the state. A delete does not reset it. */
    long version();
}
