package io.tributary.function.internal;

import io.tributary.function.StreamFunction;
import io.tributary.topology.internal.plan.RetrySettings;
import io.tributary.topology.internal.plan.StepSettings;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code tributary.functions.<bean-name>}; see {@link StreamFunction}. */
public record FunctionSettings(
        @DefaultValue("true") boolean enabled,
        @Nullable String from,
        @Nullable String after,
        @Nullable String to,
        @DefaultValue RetrySettings retry)
        implements StepSettings {}
