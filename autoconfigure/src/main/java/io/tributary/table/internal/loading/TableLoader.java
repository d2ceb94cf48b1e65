package io.tributary.table.internal.loading;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.streams.internal.StartContext;
import io.tributary.table.internal.Table;
import io.tributary.table.internal.store.KeyOutageException;
import io.tributary.table.internal.store.RowStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads all tables' topics with one consumer, from a start until the stop. Kafka's global thread cannot do this job: it
 * belongs to one Streams client, never sees a partition that is added, and dies of a row without a timestamp.
 */
final class TableLoader implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(TableLoader.class);
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration OUTAGE_PAUSE = Duration.ofSeconds(1);
    private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(30);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Map<String, Open> tables = new HashMap<>();
    private final Set<TopicPartition> known = ConcurrentHashMap.newKeySet();
    private final Thread follower = new Thread(this::follow, "tributary-tables");
    private volatile boolean closing;
    private volatile @Nullable String failure;

    TableLoader(ConfiguredStreams streams) {
        Map<String, Object> config = new HashMap<>(
                streams.config().getGlobalConsumerConfigs(streams.applicationId() + "-tables-" + UUID.randomUUID()));
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        follower.setDaemon(true);
    }

    void open(Table table, StartContext start, ConfiguredStreams streams) {
        TopicDescription topic = start.topic(table.topic());
        Cluster cluster = start.cluster();
        Map<Integer, Long> starts = cluster.offsets(topic, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED);
        StoreOpener opener = new StoreOpener(table, topic, start, streams, starts, cluster.endOffsets(topic));
        RowStore store = opener.open();
        tables.put(table.topic(), new Open(table, store, opener));
        table.progress()
                .loading(
                        cluster,
                        topic.topicId(),
                        store.offsets(),
                        cluster.offsets(topic, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED));
        expect(topic);
    }

    /** Returns when every table has loaded, and then follows the topics on a thread. An interrupt or the JVM's end cuts it short. */
    void load() {
        Thread onExit = new Thread(consumer::wakeup);
        Runtime.getRuntime().addShutdownHook(onExit);
        try {
            while (tables.values().stream()
                            .filter(open -> !open.table().progress().finishLoading())
                            .count()
                    > 0) {
                poll();
            }
        } finally {
            removeHook(onExit);
        }
        checkpoint(true);
        tables.values().forEach(open -> open.table().serve(open.store(), open.opener()::indexStorage));
        follower.start();
    }

    /** Has any partitions read that the topic has gained. For any thread. */
    void expect(TopicDescription topic) {
        topic.partitions().forEach(info -> known.add(new TopicPartition(topic.name(), info.partition())));
    }

    /** Why the tables are no longer followed, or null. */
    @Nullable
    String failure() {
        return failure;
    }

    @Override
    public void close() {
        closing = true;
        boolean interrupted = Thread.interrupted(); // the stores must be closed all the same
        try {
            consumer.wakeup();
            follower.join(Duration.ofSeconds(5).toMillis());
            if (!follower.isAlive()) {
                consumer.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(Duration.ZERO));
            }
        } catch (InterruptedException ex) {
            interrupted = true;
        } finally {
            tables.values().forEach(open -> {
                open.table().serve(null, open.opener()::indexStorage);
                open.store().close();
            });
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void follow() {
        try {
            for (Deadline due = Deadline.after(CHECKPOINT_INTERVAL); !closing; poll()) {
                if (due.hasPassed()) {
                    checkpoint(false);
                    due = Deadline.after(CHECKPOINT_INTERVAL);
                }
            }
        } catch (Throwable ex) {
            if (!closing) {
                log.error("The tables can no longer be followed", ex);
                failure = "the tables can no longer be followed: " + Text.cause(ex);
            }
        }
    }

    private void poll() {
        if (consumer.assignment().size() < known.size()) {
            assignNewPartitions();
        }
        ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
        Set<TopicPartition> moved = new HashSet<>(records.partitions());
        moved.addAll(records.nextOffsets().keySet());
        for (TopicPartition partition : moved) {
            write(partition, records.records(partition));
        }
    }

    private void write(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) {
        Open open = requireNonNull(tables.get(partition.topic()));
        try {
            open.table().write(open.store(), partition.partition(), records, consumer.position(partition));
        } catch (KeyOutageException ex) {
            log.warn("The table '{}' waits, as its records cannot be read: {}", partition.topic(), Text.cause(ex));
            consumer.seek(partition, records.get(0).offset());
            LockSupport.parkNanos(OUTAGE_PAUSE.toNanos());
        }
    }

    private void assignNewPartitions() {
        Set<TopicPartition> before = consumer.assignment();
        Set<TopicPartition> all = Set.copyOf(known);
        consumer.assign(all);
        for (TopicPartition partition : all) {
            RowStore store = requireNonNull(tables.get(partition.topic())).store();
            if (!store.offsets().containsKey(partition.partition())) {
                log.info("The table '{}' has gained partition {}", partition.topic(), partition.partition());
                store.addPartition(partition.partition(), 0);
            }
            if (!before.contains(partition)) {
                consumer.seek(partition, requireNonNull(store.offsets().get(partition.partition())));
            }
        }
    }

    private void checkpoint(boolean justLoaded) {
        long now = System.currentTimeMillis();
        tables.forEach((topic, open) -> {
            // Under steady writes the lag is rarely zero, but one poll's worth is as good as current.
            if (justLoaded
                    || consumer.assignment().stream()
                            .filter(one -> one.topic().equals(topic))
                            .allMatch(one -> consumer.currentLag(one).orElse(Long.MAX_VALUE) < 1_000)) {
                open.store().forgetOldDeletes(now);
                open.store().markCurrent(now);
            }
        });
    }

    private static void removeHook(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException exiting) {
            /* It has run already. */
        }
    }

    private record Open(Table table, RowStore store, StoreOpener opener) {}
}
