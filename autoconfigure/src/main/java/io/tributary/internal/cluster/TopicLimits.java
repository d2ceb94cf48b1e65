package io.tributary.internal.cluster;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What each topic accepts from this application's producer. Kafka's defaults stand until the broker has been asked. */
public final class TopicLimits {

    public static final int KAFKAS_MAX_BYTES = 1_048_576;

    private final int maxRequest;
    private final @Nullable Integer internalMaxBytes;
    private final Map<String, TopicLimit> described = new ConcurrentHashMap<>();
    private volatile TopicLimit undescribed;

    /**
     * @param maxRequest the producer's {@code max.request.size}
     * @param internalMaxBytes the {@code max.message.bytes} that the user has set for Streams' internal topics, if any
     */
    public TopicLimits(int maxRequest, @Nullable Integer internalMaxBytes) {
        this.maxRequest = maxRequest;
        this.internalMaxBytes = internalMaxBytes;
        this.undescribed = sized(KAFKAS_MAX_BYTES);
    }

    public TopicLimit of(String topic) {
        return described.getOrDefault(topic, undescribed);
    }

    /** Streams creates its internal topics later, and they take the broker's limit. */
    public void learnBroker(Map<String, String> brokerConfig) {
        String maxBytes = brokerConfig.get("message.max.bytes");
        undescribed = sized(maxBytes == null ? KAFKAS_MAX_BYTES : Integer.parseInt(maxBytes));
    }

    /** The configuration is empty if this user may not read it. */
    public void learnTopic(String topic, Map<String, String> config) {
        if (!config.isEmpty()) {
            described.put(topic, TopicLimit.of(config, maxRequest));
        }
    }

    private TopicLimit sized(int brokerMaxBytes) {
        return TopicLimit.ofSize(Math.min(maxRequest, requireNonNullElse(internalMaxBytes, brokerMaxBytes)));
    }
}
