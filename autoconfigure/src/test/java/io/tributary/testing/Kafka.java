package io.tributary.testing;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.cluster.Cluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.requests.ProduceRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A test's own way to a broker: text in, text out. */
public final class Kafka implements AutoCloseable {

    private static final AtomicInteger NAMES = new AtomicInteger();
    private static Broker sharedBroker;
    private static Kafka shared;

    private final Map<String, Object> connection;
    private final Cluster cluster;
    private final Producer<byte[], byte[]> producer;
    private volatile boolean closed;

    public Kafka(String address) {
        this(Map.of("bootstrap.servers", address));
    }

    public Kafka(Map<String, Object> connection) {
        this.connection = connection;
        this.cluster = new Cluster(connection, Duration.ofSeconds(60));
        this.producer = newProducer(Map.of());
    }

    /** The broker that tests share. Each keeps to topics of its own, by {@link #unique}. */
    public static synchronized Kafka shared() {
        if (shared == null) {
            sharedBroker = new Broker().start();
            shared = new Kafka(sharedBroker.address());
        }
        return shared;
    }

    static synchronized void closeShared() {
        if (shared != null) {
            shared.close();
            sharedBroker.close();
            shared = null;
        }
    }

    public static String unique(String stem) {
        return stem + NAMES.incrementAndGet();
    }

    public String address() {
        return connection.get("bootstrap.servers").toString();
    }

    public Cluster cluster() {
        return cluster;
    }

    public Producer<byte[], byte[]> newProducer(Map<String, Object> settings) {
        Map<String, Object> config = new HashMap<>(connection);
        config.putAll(settings);
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    public void create(int partitions, String... topics) {
        cluster.create(Stream.of(topics)
                .map(topic -> new NewTopic(topic, Optional.of(partitions), Optional.empty()))
                .toList());
    }

    public void create(String topic, Map<String, String> config) {
        cluster.create(List.of(new NewTopic(topic, 1, (short) 1).configs(config)));
    }

    public void delete(String topic) {
        cluster.await(cluster.admin().deleteTopics(List.of(topic)).all());
        eventually(() -> assertThat(topics()).doesNotContain(topic));
    }

    /** Deletes the first records of the first partition, as retention does. */
    public void deleteBefore(String topic, long offset) {
        cluster.await(cluster.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
                .all());
    }

    public Map<TopicPartition, OffsetAndMetadata> committed(String group) {
        return cluster.await(cluster.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    }

    /** Leaves a group as the expiry of its offsets does. */
    public void deleteGroups(String... groups) {
        cluster.await(cluster.admin().deleteConsumerGroups(List.of(groups)).all());
    }

    /** The last value of each key that has one. */
    public Map<String, String> rows(String topic) {
        Map<String, String> rows = new HashMap<>();
        read(topic).forEach(message -> rows.compute(message.key(), (key, former) -> message.value()));
        return rows;
    }

    public Set<String> topics() {
        return cluster.await(cluster.admin().listTopics().names());
    }

    /** Sends and waits. Headers are names and values in turn. */
    public void send(String topic, String key, String value, String... headers) {
        send(Message.record(topic, key, value, headers));
    }

    public void send(ProducerRecord<byte[], byte[]> record) {
        cluster.await(producer.send(record));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public void sendAll(Stream<ProducerRecord<byte[], byte[]>> records) {
        AtomicReference<Exception> failure = new AtomicReference<>();
        records.forEach(record -> producer.send(record, (sent, ex) -> failure.compareAndSet(null, ex)));
        producer.flush();
        assertThat(failure.get()).isNull();
    }

    /** Everything committed that the topic holds now. */
    public List<Message> read(String topic) {
        List<Message> messages = new ArrayList<>();
        scan(topic, record -> messages.add(Message.of(record)));
        return messages;
    }

    public void scan(String topic, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        try (KafkaConsumer<byte[], byte[]> consumer = follow(topic)) {
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(20)).forEach(each);
            }
        }
    }

    /** A read-committed consumer at the start of the topic. */
    public KafkaConsumer<byte[], byte[]> follow(String topic) {
        Map<String, Object> config = new HashMap<>(connection);
        config.putAll(Map.of(
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                20,
                "allow.auto.create.topics",
                false));
        KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.assign(consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList());
        return consumer;
    }

    /**
     * Waits until the topic holds that many records, and asserts that no more follow: neither in the next moment nor,
     * unless the topic is awaited again, by the end of the test, when its applications have stopped and committed.
     */
    public List<Message> await(String topic, int count) {
        List<Message> messages = Waits.patiently()
                .pollInterval(Duration.ofMillis(200))
                .until(() -> read(topic), found -> found.size() >= count);
        Runnable noMore = () -> assertThat(read(topic))
                .extracting(Message::pair)
                .as("records in " + topic)
                .hasSize(count);
        Waits.steadily(Duration.ofMillis(300), noMore::run);
        Leftovers.checkAtEnd(topic, () -> {
            if (!closed && topics().contains(topic)) {
                noMore.run();
            }
        });
        return messages;
    }

    @Override
    public void close() {
        closed = true;
        producer.close(Duration.ZERO);
        cluster.close();
    }

    /** Sends with the timestamp -1, as old clients do. Java's producer takes no such record, so this writes the request itself. */
    public void sendUnstamped(String topic, String key, String value) {
        ProduceRequestData.TopicProduceDataCollection topics = new ProduceRequestData.TopicProduceDataCollection();
        topics.add(new ProduceRequestData.TopicProduceData()
                .setName(topic)
                .setPartitionData(List.of(new ProduceRequestData.PartitionProduceData()
                        .setIndex(0)
                        .setRecords(MemoryRecords.withRecords(
                                Compression.NONE, new SimpleRecord(-1L, Message.bytes(key), Message.bytes(value)))))));
        short version = 9;
        ByteBuffer request = new ProduceRequest(
                        new ProduceRequestData()
                                .setAcks((short) 1)
                                .setTimeoutMs(10_000)
                                .setTopicData(topics),
                        version)
                .serializeWithHeader(new RequestHeader(ApiKeys.PRODUCE, version, "old", 1));
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), Integer.parseInt(address().split(":", -1)[1]))) {
            socket.getOutputStream()
                    .write(ByteBuffer.allocate(Integer.BYTES + request.remaining())
                            .putInt(request.remaining())
                            .put(request)
                            .array());
            assertThat(socket.getInputStream().read()).isNotNegative();
        } catch (IOException ex) {
            throw new UncheckedIOException(ex);
        }
    }
}
