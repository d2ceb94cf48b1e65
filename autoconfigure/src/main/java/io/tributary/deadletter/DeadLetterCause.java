package io.tributary.deadletter;

import java.time.Instant;

/**
 * The open letters of one step, reason and exception.
 *
 * @param exception the name of its class, or empty
 */
public record DeadLetterCause(
        String step, DeadLetterReason reason, String exception, int count, Instant oldest, Instant newest) {}
