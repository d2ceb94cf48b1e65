package io.tributary.internal.cluster;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.config.TopicConfig;

/** What each topic accepts from this application's producers. Kafka's defaults stand until the broker has been asked. */
public final class TopicLimits {
    public static final int KAFKAS_MAX_BYTES = 1_048_576;

    /** The broker's name of each setting that a topic inherits. */
    private static final Map<String, String> INHERITED = Map.of(
            TopicConfig.MAX_MESSAGE_BYTES_CONFIG, "message.max.bytes",
            TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG, "log.message.timestamp.before.max.ms",
            TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG, "log.message.timestamp.after.max.ms");

    private final int maxRequest;
    private final Map<String, String> internalConfig;
    private final Map<String, TopicLimit> described = new ConcurrentHashMap<>();
    private final Set<String> internal = ConcurrentHashMap.newKeySet();
    private volatile Map<String, String> defaults =
            Map.of(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(KAFKAS_MAX_BYTES));
    private volatile TopicLimit undescribed;

    /**
     * @param maxRequest the producer's {@code max.request.size}
     * @param internalConfig what the user has set for Streams' internal topics
     */
    public TopicLimits(int maxRequest, Map<String, String> internalConfig) {
        this.maxRequest = maxRequest;
        this.internalConfig = internalConfig;
        this.undescribed = TopicLimit.of(defaults, maxRequest);
    }

    public TopicLimit of(String topic) {
        return described.getOrDefault(topic, undescribed);
    }

    /** Notes a topic that Streams creates for one of Tributary's stores or repartitions, and returns it. */
    public String expectInternal(String topic) {
        internal.add(topic);
        Map<String, String> config = new HashMap<>(defaults);
        config.putAll(internalConfig);
        learnTopic(topic, config);
        return topic;
    }

    public Set<String> internalTopics() {
        return Collections.unmodifiableSet(internal);
    }

    /** The most that every known topic takes in one batch. */
    public int smallestMaxBytes() {
        return described.values().stream().mapToInt(TopicLimit::maxBytes).min().orElse(maxRequest);
    }

    /** The configuration is empty if this user may not read it. A broker then takes timestamps up to an hour ahead. */
    public void learnBroker(Map<String, String> brokerConfig) {
        Map<String, String> config = new HashMap<>(defaults);
        config.put(TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG, "3600000");
        INHERITED.forEach((ofTopic, ofBroker) ->
                config.compute(ofTopic, (key, assumed) -> brokerConfig.getOrDefault(ofBroker, assumed)));
        defaults = config;
        undescribed = TopicLimit.of(config, maxRequest);
        internal.forEach(this::expectInternal);
    }

    /** The configuration is empty if this user may not read it. */
    public void learnTopic(String topic, Map<String, String> config) {
        if (!config.isEmpty()) {
            described.put(topic, TopicLimit.of(config, maxRequest));
        }
    }
}
