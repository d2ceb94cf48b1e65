package io.tributary.plan.internal;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The settings that the kinds of step have in common. */
public interface StepSettings {

    int MAX_WAITING = 100_000;

    boolean enabled();

    RetrySettings retry();

    @Nullable
    String from();

    default @Nullable String after() {
        return null;
    }

    default @Nullable String to() {
        return null;
    }

    /** Zero if it is not set. */
    default int concurrency() {
        return 0;
    }

    default @Nullable Duration timeout() {
        return null;
    }

    /** Zero if it is not set. */
    default int batch() {
        return 0;
    }

    default @Nullable Duration linger() {
        return null;
    }

    /** Null to follow {@code tributary.errors.max-outage}. */
    default @Nullable Duration maxOutage() {
        return null;
    }

    /** How many records a task may hold behind single keys, or while they wait for something. */
    default int maxWaiting() {
        return MAX_WAITING;
    }

    /** Whether the step runs again when a row that it has looked up changes. */
    default boolean follow() {
        return false;
    }

    default @Nullable Duration settle() {
        return null;
    }

    default @Nullable String pipeline() {
        return null;
    }

    /** The bean name that the step's stores and topics are named after, if that is not its own. */
    default @Nullable String stateName() {
        return null;
    }
}
