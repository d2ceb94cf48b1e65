package io.tributary.join.internal;

import io.tributary.internal.settings.Require;
import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import io.tributary.join.OnMiss;
import io.tributary.topology.OnDelete;
import io.tributary.topology.internal.plan.RetrySettings;
import io.tributary.topology.internal.shape.ShapeSettings;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code tributary.joins.<bean-name>}; see {@link GlobalJoin}. */
public record JoinSettings(
        @DefaultValue("true") boolean enabled,
        @Nullable String from,
        @Nullable String after,
        @Nullable String table,
        @Nullable String mappedKey,
        @Nullable String keyMapper,
        @DefaultValue("inner") JoinType type,
        @DefaultValue("dead-letter") OnMiss onMiss,
        @Nullable Duration waitFor,
        @DefaultValue("100000") int maxWaiting,
        @Nullable String to,
        @DefaultValue("false") boolean flatten,
        @Nullable String newKey,
        @Nullable String newKeyMapper,
        @Nullable String routeBy,
        @DefaultValue List<String> routes,
        @DefaultValue("auto") OnDelete onDelete,
        @DefaultValue("0") int concurrency,
        @Nullable Duration timeout,
        @Nullable Duration maxOutage,
        @Nullable String pipeline,
        @Nullable String stateName,
        @DefaultValue RetrySettings retry)
        implements ShapeSettings {

    public JoinSettings {
        Require.notNegative("wait-for", waitFor);
        Require.atLeast("max-waiting", 1, maxWaiting);
    }
}
