package io.tributary.command.internal;

import io.tributary.internal.settings.Require;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.unit.DataSize;

/**
 * How responses reach their clients.
 *
 * @param routing Where a command's reply address travels.
 * @param allowedTopics Patterns, with "*" for any text, of the topics that responses may be written to.
 * @param deliveryTimeout How long a response waits for a destination that is missing or stalled.
 * @param maxDestinations How many destinations may have responses waiting.
 * @param maxBuffered How much memory waiting responses may take.
 * @param mappingTopic Shared topic that maps command ids to response topics.
 * @param sharedTopic Shared topic of responses, keyed by command id.
 * @param mappingRetention How long a mapping or a shared response waits for its other half.
 * @param router Whether this application joins mappings to responses; by default it does if it has a command handler.
 * @param headers Names of the headers that address a reply.
 */
@ConfigurationProperties("tributary.responses")
public record ResponseProperties(
        @DefaultValue("headers") Routing routing,
        @DefaultValue("tributary.responses.*") List<String> allowedTopics,
        @DefaultValue("30s") Duration deliveryTimeout,
        @DefaultValue("1000") int maxDestinations,
        @DefaultValue("32MB") DataSize maxBuffered,
        @DefaultValue("tributary.response-mappings") String mappingTopic,
        @DefaultValue("tributary.shared-responses") String sharedTopic,
        @DefaultValue("1h") Duration mappingRetention,
        @Nullable Boolean router,
        @NestedConfigurationProperty @DefaultValue ReplyHeaders headers) {

    public ResponseProperties {
        Require.positive("delivery-timeout", deliveryTimeout);
        Require.positive("mapping-retention", mappingRetention);
        Require.atLeast("max-destinations", 1, maxDestinations);
        Require.atLeast("max-buffered in bytes", 1, maxBuffered.toBytes());
        Assert.isTrue(!mappingTopic.equals(sharedTopic), "mapping-topic and shared-topic must differ");
        Assert.isTrue(!Boolean.TRUE.equals(router) || routing == Routing.MAPPING, "router needs routing=mapping");
    }

    public boolean isMapping() {
        return routing == Routing.MAPPING;
    }

    public boolean allows(String topic) {
        for (String pattern : allowedTopics) {
            if (PatternMatchUtils.simpleMatch(pattern, topic)) {
                return true;
            }
        }
        return false;
    }

    /** Where a command's reply address travels. */
    public enum Routing {
        /** In the command's headers. */
        HEADERS,
        /** In the shared mapping topic. */
        MAPPING
    }
}
