package io.tributary.function.internal;

import io.tributary.function.StreamFunction;
import io.tributary.topology.internal.plan.RetrySettings;
import io.tributary.topology.internal.plan.StepSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code tributary.functions.<bean-name>}; see {@link StreamFunction}. */
public record FunctionSettings(
        @DefaultValue("true") boolean enabled,
        @Nullable String from,
        @Nullable String after,
        @Nullable String to,
        @DefaultValue("0") int concurrency,
        @Nullable Duration timeout,
        @Nullable Duration maxOutage,
        @DefaultValue RetrySettings retry)
        implements StepSettings {}
