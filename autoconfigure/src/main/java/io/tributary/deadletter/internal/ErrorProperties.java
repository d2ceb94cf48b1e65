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
 */
@ConfigurationProperties("tributary.errors")
public record ErrorProperties(
        @Nullable String deadLetterTopic,
        @DefaultValue("dead-letter") OnFailure onFailure,
        @Nullable Duration maxOutage) {

    public ErrorProperties {
        Require.notNegative("max-outage", maxOutage);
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
