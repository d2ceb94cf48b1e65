package io.tributary.internal.settings;

import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/**
 * Settings for Tributary as a whole.
 *
 * @param enabled Whether Tributary is active.
 * @param createTopics Which missing topics to create at startup.
 * @param startupTimeout How long startup waits for each answer from the broker.
 * @param shutdownTimeout How long shutdown waits in all for Streams, responses and running steps.
 * @param droppedSteps Bean names of steps whose state is given up on purpose.
 * @param rowCacheShare Share of the maximum heap that the row caches of all tables may take together.
 */
@ConfigurationProperties("tributary")
public record TributaryProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("own") CreateTopics createTopics,
        @DefaultValue("30s") Duration startupTimeout,
        @DefaultValue("30s") Duration shutdownTimeout,
        @DefaultValue List<String> droppedSteps,
        @DefaultValue("0.25") double rowCacheShare) {

    public TributaryProperties {
        Require.positive("startup-timeout", startupTimeout);
        Assert.isTrue(rowCacheShare >= 0 && rowCacheShare < 1, "row-cache-share must be at least 0 and below 1");
        Require.positive("shutdown-timeout", shutdownTimeout);
    }

    /** Which missing topics are created. */
    public enum CreateTopics {
        /** Dead letters, the outbox and response topics. */
        OWN,
        /** Every topic that a step or table names. */
        ALL,
        /** No topic. */
        NONE
    }
}
