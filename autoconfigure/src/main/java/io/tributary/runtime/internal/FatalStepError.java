package io.tributary.runtime.internal;

/**
 * Stops the stream thread. It is an {@link Error} so that a "continue" handler, which a user has set for hand-written
 * DSL, cannot swallow it and the record with it.
 */
final class FatalStepError extends Error {

    private static final long serialVersionUID = 1L;

    FatalStepError(RuntimeException cause) {
        super(cause.getMessage(), cause);
    }
}
