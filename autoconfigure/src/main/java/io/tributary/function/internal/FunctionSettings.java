package io.tributary.function.internal;

import io.tributary.function.StreamFunction;
import io.tributary.internal.settings.Require;
import io.tributary.plan.internal.RetrySettings;
import io.tributary.plan.internal.StepSettings;
import io.tributary.topology.OnDelete;
import io.tributary.topology.internal.shape.ShapeSettings;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code tributary.functions.<bean-name>}; see {@link StreamFunction}. */
public record FunctionSettings(
        @DefaultValue("true") boolean enabled,
        @Nullable String from,
        @Nullable String after,
        @Nullable String to,
        @DefaultValue("false") boolean flatten,
        @Nullable String newKey,
        @Nullable String newKeyMapper,
        @Nullable String routeBy,
        @DefaultValue List<String> routes,
        @DefaultValue("auto") OnDelete onDelete,
        @DefaultValue("false") boolean follow,
        @Nullable Duration settle,
        @DefaultValue("0") int batch,
        @Nullable Duration linger,
        @DefaultValue("0") int concurrency,
        @DefaultValue("" + StepSettings.MAX_WAITING) int maxWaiting,
        @Nullable Duration timeout,
        @Nullable Duration maxOutage,
        @Nullable String pipeline,
        @Nullable String stateName,
        @DefaultValue RetrySettings retry)
        implements ShapeSettings {
    public FunctionSettings {
        Require.atLeast("max-waiting", 1, maxWaiting);
        Require.notNegative("settle", settle);
    }
}
