package io.tributary.internal.cluster;

import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Reads and writes on a broker, through clients that exist from first use until it is closed. */
public class ClusterRecords implements TopicRecords, AutoCloseable {

    public static final int MAX_BYTES = 4 << 20;
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Supplier<Cluster> cluster;
    private final ClientConfigs configs;
    private volatile @Nullable KafkaConsumer<byte[], byte[]> consumer;
    private @Nullable Producer<byte[], byte[]> producer;

    public ClusterRecords(Supplier<Cluster> cluster, ClientConfigs configs) {
        this.cluster = cluster;
        this.configs = configs;
    }

    @Override
    public @Nullable String identity(String topic) {
        TopicDescription found = cluster().describe(List.of(topic)).get(topic);
        return found == null ? null : found.topicId().toString();
    }

    @Override
    public Map<Integer, Long> starts(String topic) {
        return offsets(topic, OffsetSpec.earliest());
    }

    @Override
    public Map<Integer, Long> ends(String topic) {
        return offsets(topic, OffsetSpec.latest());
    }

    @Override
    public Map<Integer, Long> committed(String group, String topic) {
        return cluster().committed(group, topic).entrySet().stream()
                .collect(Collectors.toMap(
                        at -> at.getKey().partition(), at -> at.getValue().offset()));
    }

    @Override
    public synchronized void scan(
            String topic, Map<Integer, Long> offsets, Predicate<ConsumerRecord<byte[], byte[]>> visitor) {
        Map<Integer, Long> starts = starts(topic);
        ends(topic).forEach((partition, end) -> {
            long from = Math.max(offsets.getOrDefault(partition, 0L), starts.getOrDefault(partition, 0L));
            if (from < end) {
                offsets.put(
                        partition,
                        visit(
                                new TopicPartition(topic, partition),
                                from,
                                end,
                                record -> visitor.test(record) ? record.offset() + 1 : -1));
            }
        });
    }

    @Override
    public synchronized List<ConsumerRecord<byte[], byte[]>> read(String topic, int partition, List<Long> offsets) {
        long start = starts(topic).getOrDefault(partition, Long.MAX_VALUE);
        long end = ends(topic).getOrDefault(partition, 0L);
        NavigableSet<Long> wanted = new TreeSet<>(offsets).subSet(Math.min(start, end), true, end, false);
        List<ConsumerRecord<byte[], byte[]>> found = new ArrayList<>();
        if (!wanted.isEmpty()) {
            visit(new TopicPartition(topic, partition), wanted.first(), wanted.last() + 1, record -> {
                if (wanted.contains(record.offset())) {
                    found.add(record);
                }
                return requireNonNullElse(wanted.higher(record.offset()), -1L);
            });
        }
        return found;
    }

    @Override
    public void write(List<ProducerRecord<byte[], byte[]>> records) {
        records.stream().map(producer()::send).toList().forEach(cluster()::await);
    }

    /** The visitor gives the next offset that it wants, or -1 to stop before the record. Returns where to go on. */
    private long visit(
            TopicPartition partition, long from, long end, ToLongFunction<ConsumerRecord<byte[], byte[]>> visitor) {
        KafkaConsumer<byte[], byte[]> reader = consumer();
        reader.assign(List.of(partition));
        reader.seek(partition, from);
        Deadline silence = Deadline.after(PATIENCE);
        for (long next = from; next < end; ) {
            for (ConsumerRecord<byte[], byte[]> record : reader.poll(POLL)) {
                next = visitor.applyAsLong(record);
                if (next < 0) {
                    return record.offset();
                }
                silence = Deadline.after(PATIENCE);
            }
            if (next > reader.position(partition) + 500) {
                reader.seek(partition, next);
            }
            if (silence.hasPassed()) {
                throw new org.apache.kafka.common.errors.TimeoutException(
                        "The broker gives no records of " + partition);
            }
            next = reader.position(partition);
        }
        return reader.position(partition);
    }

    private Map<Integer, Long> offsets(String topic, OffsetSpec which) {
        TopicDescription found = cluster().describe(List.of(topic)).get(topic);
        return found == null ? Map.of() : cluster().offsets(found, which, IsolationLevel.READ_COMMITTED);
    }

    private Cluster cluster() {
        return cluster.get();
    }

    private KafkaConsumer<byte[], byte[]> consumer() {
        KafkaConsumer<byte[], byte[]> open = consumer;
        if (open == null) {
            Map<String, Object> config = configs.plainConsumerConfig(clientId());
            config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20);
            open = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
            consumer = open;
        }
        return open;
    }

    private synchronized Producer<byte[], byte[]> producer() {
        Cluster unused = cluster();
        if (producer == null) {
            Map<String, Object> config = configs.plainProducerConfig(clientId());
            config.putAll(
                    Map.of(ProducerConfig.LINGER_MS_CONFIG, 5, ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_BYTES));
            producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        }
        return producer;
    }

    /** Ends a read that is under way. */
    @Override
    public void close() {
        KafkaConsumer<byte[], byte[]> reading = consumer;
        if (reading != null) {
            reading.wakeup();
        }
        closeClients();
    }

    private synchronized void closeClients() {
        KafkaConsumer<byte[], byte[]> reading = consumer;
        if (reading != null) {
            reading.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(Duration.ZERO));
        }
        if (producer != null) {
            producer.close(Duration.ZERO);
        }
        consumer = null;
        producer = null;
    }

    private String clientId() {
        return configs.applicationId() + "-records-" + UUID.randomUUID();
    }

    /** Where the settings of the clients come from. */
    public interface ClientConfigs {
        String applicationId();

        Map<String, Object> plainConsumerConfig(String clientId);

        Map<String, Object> plainProducerConfig(String clientId);
    }
}
