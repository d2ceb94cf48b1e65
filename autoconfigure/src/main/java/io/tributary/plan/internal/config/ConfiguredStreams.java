package io.tributary.plan.internal.config;

import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.ClusterRecords;
import io.tributary.internal.cluster.TopicLimits;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.jspecify.annotations.Nullable;

/** One pipeline's Streams configuration once it is complete, and what follows from it. */
public final class ConfiguredStreams implements ClusterRecords.ClientConfigs {

    private final StreamsConfig config;
    private final Properties properties;
    private final int maxRequest;
    private final String pipeline;
    private final Set<String> sources = ConcurrentHashMap.newKeySet();

    public ConfiguredStreams(Properties properties, String pipeline) {
        this.pipeline = pipeline;
        // The constructor that does not log every setting once more is protected.
        this.config = new StreamsConfig(properties, false) {};
        this.properties = properties;
        this.maxRequest = (int) new StreamsDefaults(properties, pipeline)
                .number(
                        StreamsConfig.PRODUCER_PREFIX,
                        ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
                        TopicLimits.KAFKAS_MAX_BYTES);
        if (applicationId().isBlank()) {
            throw new StartupException(
                    "The Streams application id is empty.",
                    "Set spring.application.name or spring.kafka.streams.application-id.");
        }
    }

    public StreamsConfig config() {
        return config;
    }

    public Properties properties() {
        return properties;
    }

    public String pipeline() {
        return pipeline;
    }

    /** The id of the application as a whole, which the names of its topics start with. */
    @Override
    public String applicationId() {
        return pipeline.isEmpty() ? groupId() : groupId().substring(0, groupId().length() - pipeline.length() - 1);
    }

    /** The application id as this pipeline's Streams client knows it. */
    public String groupId() {
        return config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
    }

    public static String groupId(String applicationId, String pipeline) {
        return pipeline.isEmpty() ? applicationId : applicationId + "." + pipeline;
    }

    /** The full name that Streams gives a changelog or repartition topic. */
    public String internalTopic(String name) {
        return applicationId() + "-" + name;
    }

    public boolean isExactlyOnce() {
        return StreamsConfig.EXACTLY_ONCE_V2.equals(config.getString(StreamsConfig.PROCESSING_GUARANTEE_CONFIG));
    }

    public boolean hasProcessingExceptionHandler() {
        return config.originals().containsKey(StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG);
    }

    /** The user's settings for consumers, for one outside Streams that reads committed records and creates no topic. */
    @Override
    public Map<String, Object> plainConsumerConfig(String clientId) {
        // Without those that are set for it alone, the restore consumer's settings have nothing of Streams' group in
        // them.
        Properties general = new Properties();
        general.putAll(properties);
        general.keySet().removeIf(key -> key.toString().startsWith(StreamsConfig.RESTORE_CONSUMER_PREFIX));
        Map<String, Object> plain =
                new HashMap<>(new ConfiguredStreams(general, pipeline).config.getRestoreConsumerConfigs(clientId));
        plain.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        plain.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        plain.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        return plain;
    }

    /** The same for one that reads a source again. Only the main consumer's settings may give the right to that. */
    public Map<String, Object> sourceConsumerConfig(String clientId) {
        Map<String, Object> plain = plainConsumerConfig(clientId);
        config.originalsWithPrefix(StreamsConfig.MAIN_CONSUMER_PREFIX).forEach((key, value) -> {
            if (!key.matches("group\\..*|client\\.id|enable\\.auto\\.commit")) {
                plain.put(key, value);
            }
        });
        return plain;
    }

    /** The user's settings for producers, for one outside Streams that has no transactions. */
    @Override
    public Map<String, Object> plainProducerConfig(String clientId) {
        Map<String, Object> plain = new HashMap<>(config.getProducerConfigs(clientId));
        plain.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        return plain;
    }

    /** For the topics that are created; empty for the broker's default. */
    public Optional<Short> replicas() {
        return Optional.of(
                        config.getInt(StreamsConfig.REPLICATION_FACTOR_CONFIG).shortValue())
                .filter(set -> set > 0);
    }

    public boolean usesStreamsProtocol() {
        return new StreamsDefaults(properties, pipeline).usesStreamsProtocol();
    }

    /** Whether a partition without an offset is read from its end. */
    public boolean startsAtEnd() {
        return "latest"
                .equalsIgnoreCase(new StreamsDefaults(properties, pipeline)
                        .get(StreamsConfig.MAIN_CONSUMER_PREFIX, ConsumerConfig.AUTO_OFFSET_RESET_CONFIG));
    }

    /** Null unless its members are static. */
    public @Nullable String instanceId() {
        return new StreamsDefaults(properties, pipeline)
                .get(StreamsConfig.MAIN_CONSUMER_PREFIX, ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
    }

    int maxRequest() {
        return maxRequest;
    }

    /** What the user has set for the topics that Streams creates. */
    public Map<String, String> internalTopicConfig() {
        Map<String, String> set = new HashMap<>();
        config.originalsWithPrefix(StreamsConfig.TOPIC_PREFIX)
                .forEach((key, value) -> set.put(key, value.toString().strip()));
        return set;
    }

    /** Unless the user has chosen an extractor, a record without a timestamp gets one instead of stopping Streams. */
    public <K, V> Consumed<K, V> consumed(String name, Serde<K> keys, Serde<V> values) {
        sources.add(name);
        Consumed<K, V> consumed = Consumed.with(keys, values).withName(name);
        return config.originals().containsKey(StreamsConfig.DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG)
                ? consumed
                : consumed.withTimestampExtractor((record, partitionTime) ->
                        record.timestamp() >= 0 ? record.timestamp() : System.currentTimeMillis());
    }

    /** Whether Tributary has made the source of that name with {@link #consumed}. */
    public boolean hasMadeSource(String name) {
        return sources.contains(name);
    }

    /** How long a stream thread can spend on one record before its work is thrown away and done again. */
    public Duration longestRecord() {
        StreamsDefaults set = new StreamsDefaults(properties, pipeline);
        long betweenPolls =
                set.number(StreamsConfig.MAIN_CONSUMER_PREFIX, ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 300_000);
        long transaction = set.number(StreamsConfig.PRODUCER_PREFIX, ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 10_000);
        return Duration.ofMillis(isExactlyOnce() ? Math.min(betweenPolls, transaction) : betweenPolls);
    }

    /** Every setting: parsed if Kafka knows it, and otherwise as it was given. */
    public Map<String, Object> values() {
        Map<String, Object> values = new HashMap<>(config.originals());
        values.putAll(config.values());
        return values;
    }
}
