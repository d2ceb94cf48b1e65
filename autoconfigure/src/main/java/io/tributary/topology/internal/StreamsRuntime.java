package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.DeadLetters;
import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.internal.Cluster;
import io.tributary.internal.Mistake;
import io.tributary.internal.TopicLimit;
import io.tributary.internal.TopicUse;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.jspecify.annotations.Nullable;

/** Facts about this Streams application that features and processors read. None of its methods blocks. */
public final class StreamsRuntime {

    private static final int KAFKAS_MAX_BYTES = 1_048_576;

    private final ErrorProperties errors;
    private final Map<String, TopicLimit> limits = new ConcurrentHashMap<>();
    private volatile @Nullable Configured configured;
    private volatile @Nullable Cluster cluster;
    private volatile TopicLimit defaultLimit = TopicLimit.ofSize(KAFKAS_MAX_BYTES);

    public StreamsRuntime(ErrorProperties errors) {
        this.errors = errors;
    }

    public String applicationId() {
        return config().getString(StreamsConfig.APPLICATION_ID_CONFIG);
    }

    public StreamsConfig config() {
        return configured().config();
    }

    public boolean isExactlyOnce() {
        return StreamsConfig.EXACTLY_ONCE_V2.equals(config().getString(StreamsConfig.PROCESSING_GUARANTEE_CONFIG));
    }

    boolean hasProcessingExceptionHandler() {
        return config().originals().containsKey(StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG);
    }

    public DeadLetters deadLetters() {
        return configured().deadLetters();
    }

    public TopicUse deadLetterUse() {
        return new TopicUse(deadLetters().topic(), TopicUse.Role.DEAD_LETTERS, "The application");
    }

    /** What the topic accepts; for one that has not been described, what Kafka accepts by default. */
    public TopicLimit limit(String topic) {
        return limits.getOrDefault(topic, defaultLimit);
    }

    /** The connection to the broker, or null if Streams has not been started, as under a test driver. */
    public @Nullable Cluster cluster() {
        return cluster;
    }

    /** Unless the user has chosen an extractor, a record without a timestamp gets one instead of stopping Streams. */
    public <K, V> Consumed<K, V> consumed(String name, Serde<K> keys, Serde<V> values) {
        Consumed<K, V> consumed = Consumed.with(keys, values).withName(name);
        return config().originals().containsKey(StreamsConfig.DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG)
                ? consumed
                : consumed.withTimestampExtractor((record, partitionTime) ->
                        record.timestamp() >= 0 ? record.timestamp() : System.currentTimeMillis());
    }

    void configure(StreamsDefaults defaults) {
        StreamsConfig config = new StreamsConfig(defaults.properties(), false) {}; // without logging it all once more
        long maxRequest = defaults.number(
                StreamsConfig.PRODUCER_PREFIX, ProducerConfig.MAX_REQUEST_SIZE_CONFIG, KAFKAS_MAX_BYTES);

        String id = config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
        if (id.isBlank()) {
            throw new Mistake(
                    "The Streams application id is empty.",
                    "Set spring.application.name or spring.kafka.streams.application-id.");
        }
        configured = new Configured(config, new DeadLetters(id, errors, this::limit), (int) maxRequest);
        learnBroker(Map.of());
    }

    /** Streams' internal topics take the broker's limit, unless the user has set another for them. */
    void learnBroker(Map<String, String> brokerConfig) {
        Object maxBytes = config().originals()
                .getOrDefault(
                        StreamsConfig.topicPrefix(TopicConfig.MAX_MESSAGE_BYTES_CONFIG),
                        brokerConfig.getOrDefault("message.max.bytes", String.valueOf(KAFKAS_MAX_BYTES)));
        defaultLimit = TopicLimit.ofSize(Math.min(configured().maxRequest(), Integer.parseInt(maxBytes.toString())));
    }

    void learn(String topic, Map<String, String> topicConfig) {
        if (!topicConfig.isEmpty()) {
            limits.put(topic, TopicLimit.of(topicConfig, configured().maxRequest()));
        }
    }

    void connected(@Nullable Cluster connection) {
        cluster = connection;
    }

    private Configured configured() {
        return requireNonNull(configured, "The Streams factory bean has not been created yet");
    }

    private record Configured(StreamsConfig config, DeadLetters deadLetters, int maxRequest) {}
}
