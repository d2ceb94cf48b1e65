package io.tributary.internal.lifecycle;

import java.time.Duration;

/**
 * Work that is under way, and that counts as stuck if it lasts.
 *
 * @param what how a log line names it: {@code The table 'customers'}
 */
public record Activity(String what, Duration duration, Thread thread) {}
