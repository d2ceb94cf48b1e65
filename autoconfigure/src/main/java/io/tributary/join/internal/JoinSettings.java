package io.tributary.join.internal;

import io.tributary.internal.Text;
import io.tributary.internal.settings.Require;
import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import io.tributary.join.Match;
import io.tributary.join.OnMiss;
import io.tributary.plan.internal.RetrySettings;
import io.tributary.plan.internal.StepSettings;
import io.tributary.topology.OnDelete;
import io.tributary.topology.internal.shape.ShapeSettings;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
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
        @Nullable String rowKey,
        @Nullable String rowKeyMapper,
        @DefaultValue("equal") Match match,
        @Nullable String at,
        @Nullable String validFrom,
        @Nullable String validUntil,
        @DefaultValue("10000") int maxMatches,
        @DefaultValue("inner") JoinType type,
        @DefaultValue("dead-letter") OnMiss onMiss,
        @DefaultValue("false") boolean follow,
        @Nullable Duration settle,
        @Nullable Duration waitFor,
        @DefaultValue("" + StepSettings.MAX_WAITING) int maxWaiting,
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
        Require.notNegative("settle", settle);
        Require.atLeast("max-waiting", 1, maxWaiting);
        Require.atLeast("max-matches", 1, maxMatches);
        rowKey = Text.orNull(rowKey);
        rowKeyMapper = Text.orNull(rowKeyMapper);
        at = Text.orNull(at);
        validFrom = Text.orNull(validFrom);
        validUntil = Text.orNull(validUntil);
    }

    boolean needsIndex() {
        return match != Match.EQUAL
                || Stream.of(rowKey, rowKeyMapper, at, validFrom, validUntil).anyMatch(Objects::nonNull);
    }
}
