package io.tributary.kafka.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.cluster.TopicLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.KafkaClientSupplier;

/** Sets up Streams' producers so that no topic refuses what steps have checked, no pipeline needs more rights, and no lost transaction is fatal. */
public final class TolerantProducers extends ForwardingClients {
    private static final String CHANGELOGS = "tributary.changelogs";

    private final String applicationId;
    private final TopicLimits limits;

    public TolerantProducers(KafkaClientSupplier clients, String applicationId, TopicLimits limits) {
        super(clients);
        this.applicationId = applicationId;
        this.limits = limits;
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> given) {
        Map<String, Object> config = new HashMap<>(given);
        config.computeIfPresent(
                ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                (key, id) -> applicationId + "-" + id.toString().substring(applicationId.length() + 1));
        // A topic's limit applies to a whole batch.
        config.put(ProducerConfig.BATCH_SIZE_CONFIG, Math.min(limits.smallestMaxBytes(), (Integer)
                parsed(given, ProducerConfig.BATCH_SIZE_CONFIG)));
        Set<String> changelogs = limits.internalTopics().stream()
                .filter(topic -> topic.endsWith("-changelog"))
                .collect(Collectors.toSet());
        if (!changelogs.isEmpty()) {
            List<Object> interceptors =
                    new ArrayList<>((List<?>) parsed(given, ProducerConfig.INTERCEPTOR_CLASSES_CONFIG));
            interceptors.add(Restamping.class);
            config.put(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG, interceptors);
            config.put(CHANGELOGS, changelogs);
        }
        Producer<byte[], byte[]> producer = super.getProducer(config);
        return config.containsKey(ProducerConfig.TRANSACTIONAL_ID_CONFIG)
                ? new RecoveringProducer(producer).proxy()
                : producer;
    }

    private static Object parsed(Map<String, Object> config, String name) {
        ConfigDef.ConfigKey key =
                requireNonNull(ProducerConfig.configDef().configKeys().get(name));
        return ConfigDef.parseType(name, config.getOrDefault(name, key.defaultValue), key.type);
    }

    /** Streams stamps a changelog's record as its source is stamped, which a broker may refuse. Tributary's stores never read that stamp. */
    public static final class Restamping implements ProducerInterceptor<byte[], byte[]> {
        private Set<?> changelogs = Set.of();

        @Override
        public void configure(Map<String, ?> config) {
            changelogs = (Set<?>) requireNonNull(config.get(CHANGELOGS));
        }

        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            return changelogs.contains(record.topic())
                    ? new ProducerRecord<>(
                            record.topic(), record.partition(), null, record.key(), record.value(), record.headers())
                    : record;
        }

        @Override
        public void close() {}
    }
}
