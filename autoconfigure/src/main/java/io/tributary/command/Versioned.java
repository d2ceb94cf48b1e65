package io.tributary.command;

import org.jspecify.annotations.Nullable;

/**
 * A response, and the version of its key's state after the command. That is 0 from a handler without state.
 *
 * @param <R> the response
 */
public record Versioned<R>(@Nullable R response, long version) {}
