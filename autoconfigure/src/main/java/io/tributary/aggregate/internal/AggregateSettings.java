package io.tributary.aggregate.internal;

import io.tributary.aggregate.Emit;
import io.tributary.aggregate.EventAggregate;
import io.tributary.aggregate.TableAggregate;
import io.tributary.internal.settings.Require;
import io.tributary.plan.internal.RetrySettings;
import io.tributary.plan.internal.StepSettings;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code tributary.aggregates.<bean-name>}; see {@link TableAggregate} and {@link EventAggregate}. */
public record AggregateSettings(
        @DefaultValue("true") boolean enabled,
        @Nullable String from,
        @Nullable String after,
        @Nullable String groupBy,
        @Nullable String groupMapper,
        @Nullable String to,
        @DefaultValue("each") Emit emit,
        @Nullable Duration interval,
        @Nullable Duration window,
        @Nullable Duration last,
        @Nullable String at,
        @Nullable String zone,
        @Nullable Duration keep,
        @Nullable Duration grace,
        @Nullable Duration maxOutage,
        @Nullable String pipeline,
        @Nullable String stateName,
        @DefaultValue RetrySettings retry)
        implements StepSettings {

    public AggregateSettings {
        requireMillis("interval", interval);
        requireMillis("window", window);
        requireMillis("last", last);
        requireMillis("keep", keep);
        Require.notNegative("grace", grace);
    }

    private static void requireMillis(String name, @Nullable Duration time) {
        if (time != null) {
            Require.positive(name, time.truncatedTo(ChronoUnit.MILLIS));
        }
    }
}
