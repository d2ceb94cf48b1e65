package io.tributary.topology.internal.plan;

import org.jspecify.annotations.Nullable;

/** The settings that the kinds of step have in common. */
public interface StepSettings {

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
}
