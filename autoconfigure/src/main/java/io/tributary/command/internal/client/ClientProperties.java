package io.tributary.command.internal.client;

import io.tributary.internal.Text;
import io.tributary.internal.settings.Require;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/**
 * Settings for sending commands.
 *
 * @param timeout How long a call waits for its response.
 * @param maxInFlight How many calls may wait at once.
 * @param responseTopic A ready-made response topic, to use in place of a generated one. It is never deleted.
 * @param deleteOnStop Whether a clean stop deletes the generated response topic.
 * @param heartbeatInterval How often an instance shows that its generated topic is in use.
 * @param sweepAfter How long a sibling's generated topic must stand still before it is deleted.
 */
@ConfigurationProperties("tributary.client")
public record ClientProperties(
        @DefaultValue("30s") Duration timeout,
        @DefaultValue("10000") int maxInFlight,
        @Nullable String responseTopic,
        @DefaultValue("true") boolean deleteOnStop,
        @DefaultValue("30s") Duration heartbeatInterval,
        @DefaultValue("10m") Duration sweepAfter) {

    public ClientProperties {
        responseTopic = Text.orNull(responseTopic);
        Require.positive("timeout", timeout);
        Require.atLeast("max-in-flight", 1, maxInFlight);
        Require.positive("heartbeat-interval", heartbeatInterval);
        Assert.isTrue(
                sweepAfter.compareTo(heartbeatInterval.multipliedBy(3)) >= 0,
                "sweep-after must be at least three times heartbeat-interval");
    }
}
