package io.tributary.aggregate.internal;

import io.tributary.aggregate.Emit;
import io.tributary.aggregate.TableAggregate;
import io.tributary.internal.settings.Require;
import io.tributary.plan.internal.RetrySettings;
import io.tributary.plan.internal.StepSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code tributary.aggregates.<bean-name>}; see {@link TableAggregate}. */
public record AggregateSettings(
        @DefaultValue("true") boolean enabled,
        @Nullable String from,
        @Nullable String after,
        @Nullable String groupBy,
        @Nullable String groupMapper,
        @Nullable String to,
        @DefaultValue("each") Emit emit,
        @Nullable Duration interval,
        @Nullable Duration maxOutage,
        @Nullable String pipeline,
        @Nullable String stateName,
        @DefaultValue RetrySettings retry)
        implements StepSettings {

    public AggregateSettings {
        if (interval != null) {
            Require.positive("interval", interval);
        }
    }
}
