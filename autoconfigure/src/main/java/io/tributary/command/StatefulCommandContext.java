package io.tributary.command;

import java.time.Duration;
import java.time.Instant;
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

    /** The time of this call, by the clock that timers go by and that a test can move. */
    default Instant now() {
        return Instant.now();
    }

    /** As {@link #schedule(String, Instant, Object)}, that long after {@link #now}. */
    default void schedule(String name, Duration delay, Object command) {
        schedule(name, now().plus(delay), command);
    }

    /**
     * Has this key sent the command once, at that time or soon after. It never overtakes a command that was written before then.
     * It takes the place of this key's timer with the same name. Like all that follows, it happens only if the function returns.
     */
    default void schedule(String name, Instant time, Object command) {
        throw new UnsupportedOperationException("This context has no timers");
    }

    /** Makes sure that this key's timer with that name does not fire, even if its time has come. It does nothing if there is none. */
    default void cancel(String name) {
        throw new UnsupportedOperationException("This context has no timers");
    }

    /** Sends a command to the handler's own topic, or to one in {@link CommandHandler#sends}. If that is rejected, it becomes a dead letter. */
    default void send(String topic, Object key, Object command) {
        throw new UnsupportedOperationException("This context sends no commands");
    }

    /**
     * Sends a command to a handler of this application. If that is rejected, or fails and its dead letter is discarded, this key
     * is sent {@code otherwise}.
     */
    default void send(String topic, Object key, Object command, Object otherwise) {
        throw new UnsupportedOperationException("This context sends no commands");
    }
}
