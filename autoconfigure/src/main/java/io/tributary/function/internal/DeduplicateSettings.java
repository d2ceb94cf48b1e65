package io.tributary.function.internal;

import io.tributary.function.Deduplicate;
import io.tributary.internal.settings.Require;
import io.tributary.plan.internal.RetrySettings;
import io.tributary.plan.internal.StepSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code tributary.deduplicates.<bean-name>}; see {@link Deduplicate}. */
public record DeduplicateSettings(
        @DefaultValue("true") boolean enabled,
        @Nullable String from,
        @Nullable String after,
        @Nullable String to,
        @Nullable Duration within,
        @DefaultValue("false") boolean acrossKeys,
        @Nullable Duration maxOutage,
        @Nullable String pipeline,
        @Nullable String stateName,
        @DefaultValue RetrySettings retry)
        implements StepSettings {

    public DeduplicateSettings {
        if (within != null) {
            Require.positive("within", within);
        }
    }
}
