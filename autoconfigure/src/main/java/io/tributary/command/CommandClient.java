package io.tributary.command;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Sends commands to one topic. Safe for any thread; it never blocks, and keeps the order of one thread's calls.
 *
 * <p>Every future ends, with the response or a {@link CommandException}, and never on a thread that reads responses.
 * Cancelling one forgets the call, but does not take back a command that has been sent.
 *
 * @param <K> the key
 * @param <C> the command
 * @param <R> the response
 */
public interface CommandClient<K, C, R> {

    /** Sends a command under a new id, with {@code tributary.client.timeout}. */
    default CompletableFuture<R> send(K key, C command) {
        return send(key, command, SendOptions.defaults());
    }

    /** As {@link #send(Object, Object)}, with the id, timeout and headers of the options. */
    CompletableFuture<R> send(K key, C command, SendOptions options);

    /** As {@link #send(Object, Object, SendOptions)}, and also tells the version that the command has left. */
    default CompletableFuture<Versioned<R>> sendVersioned(K key, C command, SendOptions options) {
        return send(key, command, options).thenApply(response -> new Versioned<>(response, 0));
    }

    /**
     * Waits for the response to a command that anyone has sent or will send. Needs
     * {@code tributary.responses.routing=mapping}, and otherwise ends in a {@link CommandNotSentException}.
     */
    CompletableFuture<R> await(String commandId, Duration timeout);
}
