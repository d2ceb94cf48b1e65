package io.tributary.test.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.runtime.internal.StepThreads;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.table.internal.Tables;
import io.tributary.view.internal.Views;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyDescription;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/** Leaves the steps to the application's own Streams, on a broker, and watches their offsets. */
final class BrokerEngine implements Engine {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    /** A held record is woken by a punctuator, which no offset tells of. */
    private static final Duration QUIET = Duration.ofMillis(300);

    private final Application application;
    private final Map<String, Map<Integer, Long>> read = new HashMap<>();
    private final Map<String, List<ConsumerRecord<byte[], byte[]>>> logs = new HashMap<>();
    private @Nullable Cluster cluster;

    BrokerEngine(Application application) {
        this.application = application;
    }

    @Override
    public void begin() {
        cluster = new Cluster(application.bean(ConfiguredStreams.class).config().getAdminConfigs("scenario"), PATIENCE);
        Awaitility.await("Streams to run")
                .atMost(PATIENCE)
                .until(() -> application.bean(StreamsStatus.class).condition().isReady());
    }

    @Override
    public void send(ProducerRecord<byte[], byte[]> record) {
        application.bean(TopicRecords.class).write(List.of(record));
        settle();
    }

    @Override
    public void advance(Duration time) {
        Deadline.after(time).await(new CompletableFuture<>());
        settle();
    }

    @Override
    public List<ConsumerRecord<byte[], byte[]>> recordsOf(String topic) {
        settle();
        return List.copyOf(logs.getOrDefault(topic, List.of()));
    }

    @Override
    public void end() {
        requireNonNull(cluster).close();
    }

    /** Topics are read after each step of the test, so that their records are in its order, whatever their partitions. */
    private void settle() {
        AtomicReference<List<Long>> last = new AtomicReference<>(application.activity());
        Awaitility.await("the steps to settle")
                .atMost(PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .during(QUIET)
                .failFast(
                        "Streams has died",
                        () -> !application.bean(StreamsStatus.class).condition().isAlive())
                .until(() -> hasReadAll()
                        && application.bean(Views.class).areCurrent()
                        && !application.bean(StepThreads.class).hasCallsInFlight()
                        && last.getAndSet(application.activity()).equals(last.get()));
        for (String topic : application.topics()) {
            application
                    .bean(TopicRecords.class)
                    .scan(
                            topic,
                            read.computeIfAbsent(topic, unused -> new HashMap<>()),
                            logs.computeIfAbsent(topic, unused -> new ArrayList<>())::add);
        }
    }

    private boolean hasReadAll() {
        application.bean(Tables.class).all().forEach(table -> table.progress().awaitCurrent(PATIENCE, table::isLoaded));
        Cluster broker = requireNonNull(cluster);
        return broker.describe(application.topics()).values().stream()
                        .allMatch(topic -> broker.endOffsets(topic)
                                .equals(broker.offsets(topic, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED)))
                && application.topologies().entrySet().stream()
                        .allMatch(pipeline -> hasCommittedAll(
                                application.bean(PipelineConfigs.class).of(pipeline.getKey()),
                                pipeline.getValue(),
                                broker));
    }

    private boolean hasCommittedAll(ConfiguredStreams pipeline, Topology topology, Cluster broker) {
        Map<TopicPartition, OffsetAndMetadata> committed = broker.await(
                broker.admin().listConsumerGroupOffsets(pipeline.groupId()).partitionsToOffsetAndMetadata());
        List<ConsumerRecord<byte[], byte[]>> unread = new ArrayList<>();
        topology.describe().subtopologies().stream()
                .flatMap(part -> part.nodes().stream())
                .flatMap(node -> node instanceof TopologyDescription.Source source && source.topicSet() != null
                        ? source.topicSet().stream()
                        : Stream.empty())
                .map(topic -> topic.endsWith("-repartition") ? pipeline.internalTopic(topic) : topic)
                .forEach(topic -> {
                    Map<Integer, Long> offsets = new HashMap<>();
                    committed.forEach((partition, at) -> {
                        if (partition.topic().equals(topic) && at != null) {
                            offsets.put(partition.partition(), at.offset());
                        }
                    });
                    application.bean(TopicRecords.class).scan(topic, offsets, record -> !unread.add(record));
                });
        return unread.isEmpty();
    }
}
