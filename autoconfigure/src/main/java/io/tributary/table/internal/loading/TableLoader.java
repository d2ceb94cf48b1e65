package io.tributary.table.internal.loading;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.SparingLog;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one table's topic from a start until the stop, with a consumer and a thread of its own, so that no table waits for another.
 * Kafka's global thread cannot do this job: it belongs to one Streams client, serves all tables, never sees a partition that is added,
 * and dies of a row without a timestamp.
 */
final class TableLoader {

    private static final SparingLog warnings = new SparingLog(TableLoader.class);
    private static final Logger log = LoggerFactory.getLogger(TableLoader.class);
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration OUTAGE_PAUSE = Duration.ofSeconds(1);
    private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(30);

    final Table table;
    final CompletableFuture<Void> loaded = new CompletableFuture<>();
    private final RowStore store;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Thread thread;
    private final Set<TopicPartition> blocked = new HashSet<>();
    private volatile int partitions;
    private volatile boolean closing;
    private volatile @Nullable String failure;
    private Deadline nextRetry = Deadline.after(Duration.ZERO);

    TableLoader(Table table, StartContext start, ConfiguredStreams streams) {
        this.table = table;
        TopicDescription topic = start.topic(table.topic());
        Cluster cluster = start.cluster();
        Map<Integer, Long> starts = cluster.offsets(topic, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED);
        Map<Integer, Long> committed = cluster.offsets(topic, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        store = new StoreOpener(table, topic, start, streams, starts, cluster.endOffsets(topic)).open();
        Map<String, Object> config = new HashMap<>(
                streams.config().getGlobalConsumerConfigs(streams.applicationId() + "-tables-" + UUID.randomUUID()));
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        try {
            table.open(store);
            consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        } catch (RuntimeException ex) {
            store.close();
            throw ex;
        }
        table.progress().loading(cluster, topic.topicId(), store.offsets(), committed);
        partitions = topic.partitions().size();
        thread = new Thread(this::run, "tributary-table-" + table.topic());
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    /** Has any partitions read that the topic has gained. For any thread. */
    void expect(TopicDescription topic) {
        partitions = Math.max(partitions, topic.partitions().size());
    }

    /** Why the table is no longer followed, or null. */
    @Nullable
    String failure() {
        return failure;
    }

    /** Does not wait. */
    void stop() {
        closing = true;
        table.close();
        consumer.wakeup();
        thread.interrupt();
        loaded.completeExceptionally(new WakeupException());
    }

    /** The store is closed even if the thread is stuck in the user's code. */
    void close(Deadline deadline) {
        boolean interrupted = Thread.interrupted();
        try {
            TimeUnit.NANOSECONDS.timedJoin(thread, deadline.remaining().toNanos());
        } catch (InterruptedException ex) {
            interrupted = true;
        }
        table.close();
        table.progress().setBusy(false);
        store.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            while (!table.progress().finishLoading()) {
                poll();
            }
            store.forgetOldDeletes(System.currentTimeMillis());
            store.markCurrent(System.currentTimeMillis());
            busy(() -> table.serve(store));
            loaded.complete(null);
            for (Deadline due = Deadline.after(CHECKPOINT_INTERVAL); !closing; poll()) {
                if (nextRetry.hasPassed()) {
                    busy(this::retry);
                }
                if (due.hasPassed()) {
                    checkpoint();
                    due = Deadline.after(CHECKPOINT_INTERVAL);
                }
            }
        } catch (Throwable ex) {
            if (!loaded.completeExceptionally(ex) && !closing) {
                log.error("The table '{}' can no longer be followed", table.topic(), ex);
                failure = "the table '" + table.topic() + "' can no longer be followed: " + Text.cause(ex);
            }
        } finally {
            Thread.interrupted();
            consumer.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(Duration.ZERO));
        }
    }

    /** Rows that fail slowly get a tenth of the time at most, so that the table goes on. */
    private void retry() {
        long began = System.nanoTime();
        boolean succeeded = table.indexes().retry(store, System.currentTimeMillis());
        long pause = Math.max(OUTAGE_PAUSE.toNanos(), 9 * (System.nanoTime() - began));
        nextRetry = Deadline.after(succeeded ? Duration.ZERO : Duration.ofNanos(pause));
    }

    private void poll() {
        if (consumer.assignment().size() < partitions) {
            assignNewPartitions();
        }
        ConsumerRecords<byte[], byte[]> records =
                consumer.poll(loaded.isDone() && nextRetry.hasPassed() ? Duration.ZERO : POLL);
        Set<TopicPartition> moved = new HashSet<>(records.partitions());
        moved.addAll(records.nextOffsets().keySet());
        moved.forEach(partition -> write(partition, records.records(partition)));
    }

    /** Nothing can pass a key that cannot be read for now, since it might be that of any row. */
    private void write(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) {
        long next = consumer.position(partition);
        try {
            busy(() -> table.write(store, partition.partition(), records, next, System.currentTimeMillis()));
            if (blocked.remove(partition) && blocked.isEmpty()) {
                table.progress().setOutage(null);
            }
        } catch (KeyOutageException ex) {
            warnings.warn(
                    table.topic(),
                    () -> "The table '" + table.topic() + "' waits, as its keys cannot be read: " + Text.cause(ex));
            blocked.add(partition);
            table.progress().setOutage(ex);
            consumer.seek(partition, records.get(0).offset());
            LockSupport.parkNanos(OUTAGE_PAUSE.toNanos());
        }
    }

    private void busy(Runnable work) {
        table.progress().setBusy(true);
        try {
            work.run();
        } finally {
            if (!closing) {
                table.progress().setBusy(false);
            }
        }
    }

    private void assignNewPartitions() {
        Set<TopicPartition> before = consumer.assignment();
        List<TopicPartition> all = IntStream.range(0, partitions)
                .mapToObj(number -> new TopicPartition(table.topic(), number))
                .toList();
        consumer.assign(all);
        for (TopicPartition partition : all) {
            if (!store.offsets().containsKey(partition.partition())) {
                log.info("The table '{}' has gained partition {}", partition.topic(), partition.partition());
                store.addPartition(partition.partition(), 0);
            }
            if (!before.contains(partition)) {
                consumer.seek(partition, requireNonNull(store.offsets().get(partition.partition())));
            }
        }
    }

    /** Under steady writes the lag is rarely zero, but one poll's worth is as good as current. */
    private void checkpoint() {
        if (blocked.isEmpty()
                && consumer.assignment().stream()
                        .allMatch(one -> consumer.currentLag(one).orElse(Long.MAX_VALUE) < 1_000)) {
            long now = System.currentTimeMillis();
            store.forgetOldDeletes(now);
            store.markCurrent(now);
        }
    }
}
