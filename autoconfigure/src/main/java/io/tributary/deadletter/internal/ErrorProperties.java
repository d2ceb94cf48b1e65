package io.tributary.deadletter.internal;

import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.Text;
import io.tributary.internal.settings.Require;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * What happens to records that fail.
 *
 * @param deadLetterTopic Topic for dead letters; by default the application id followed by ".dead-letters".
 * @param onFailure What a failure does. A miss is no failure, and follows its join's on-miss.
 * @param maxOutage How long steps hold their records while a dependency is down; by default not at all.
 * @param replay Whether dead letters can be replayed and discarded, which takes topics of its own and exactly-once.
 * @param retention How long a dead-letter topic that Tributary creates keeps its letters; by default for ever.
 */
@ConfigurationProperties("tributary.errors")
public record ErrorProperties(
        @Nullable String deadLetterTopic,
        @DefaultValue("dead-letter") OnFailure onFailure,
        @Nullable Duration maxOutage,
        @DefaultValue("false") boolean replay,
        @Nullable Duration retention) {

    public ErrorProperties {
        Require.notNegative("max-outage", maxOutage);
        if (retention != null) {
            Require.positive("retention", retention);
        }
    }

    public String topicFor(String applicationId) {
        return requireNonNullElse(Text.orNull(deadLetterTopic), applicationId + ".dead-letters");
    }

    /** What a failure does. */
    public enum OnFailure {
        /** Write a dead letter and go on. */
        DEAD_LETTER,
        /** Stop Streams, and leave the record uncommitted. */
        STOP
    }
}
