package io.tributary.command.internal.handler;

import io.tributary.command.CommandHandler;
import io.tributary.internal.Text;
import io.tributary.internal.settings.Require;
import io.tributary.plan.internal.RetrySettings;
import io.tributary.plan.internal.StepSettings;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.StringUtils;

/** The settings under {@code tributary.command-handlers.<bean-name>}; see {@link CommandHandler}. */
public record HandlerSettings(
        @DefaultValue("true") boolean enabled,
        @Nullable String from,
        @Nullable String events,
        @Nullable String states,
        @DefaultValue List<String> sends,
        @DefaultValue("100") int maxDepth,
        @DefaultValue("1h") Duration deduplicationWindow,
        @Nullable Duration maxOutage,
        @Nullable String pipeline,
        @Nullable String stateName,
        @DefaultValue RetrySettings retry)
        implements StepSettings {

    public HandlerSettings {
        events = Text.orNull(events);
        states = Text.orNull(states);
        Require.atLeast("max-depth", 1, maxDepth);
        sends = sends.stream()
                .flatMap(entry -> Stream.of(StringUtils.tokenizeToStringArray(entry, ",")))
                .distinct()
                .toList();
        Require.notNegative("deduplication-window", deduplicationWindow);
    }
}
