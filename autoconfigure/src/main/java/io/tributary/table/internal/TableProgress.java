package io.tributary.table.internal;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.lifecycle.Signal;
import io.tributary.table.GlobalTable;
import io.tributary.table.TableNotReadyException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How far a table has come in its topic. The store cannot tell: it sees no restore, marker or record without a key. */
final class TableProgress {

    private static final Logger log = LoggerFactory.getLogger(TableProgress.class);
    private static final Duration LOG_PAUSE = Duration.ofSeconds(5);

    private final String topic;
    private final Map<Integer, Partition> partitions = new ConcurrentHashMap<>();
    private volatile @Nullable Restore restore;
    private volatile @Nullable Uuid topicId;
    private volatile @Nullable Cluster cluster;
    private final Signal advanced = new Signal();

    TableProgress(String topic) {
        this.topic = topic;
    }

    /** Notes where the restore that is about to begin will at least get to. */
    void restoring(Cluster connection, TopicDescription description) {
        Map<Integer, Long> starts =
                connection.offsets(description, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED);
        Map<Integer, Long> ends = connection.offsets(description, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        partitions.clear();
        ends.forEach((number, end) -> {
            Partition partition = new Partition(end);
            partition.start = starts.getOrDefault(number, 0L);
            partitions.put(number, partition);
        });
        restore = new Restore();
        topicId = description.topicId();
        cluster = connection;
    }

    /** Whether the table was loaded from this very topic, and not from an earlier one of the same name. */
    boolean isOf(Uuid id) {
        return id.equals(topicId);
    }

    /** Called with each poll's records before they are applied. */
    void fetched(int number, List<? extends ConsumerRecord<?, ?>> records, long nextOffset) {
        Partition partition = partition(number);
        if (partition.fetchedTo == 0 && !records.isEmpty()) {
            partition.start = records.get(0).offset();
        }
        for (int index = records.size() - 1; index >= 0; index--) {
            if (records.get(index).key() != null) {
                partition.lastRow = records.get(index).offset();
                break;
            }
        }
        partition.fetchedTo = nextOffset; // after lastRow, so that a reader who sees this sees that
        Restore current = restore;
        if (current != null) {
            current.advance(records.size());
        }
        advanced.send();
    }

    void applied(int number, long offset) {
        partition(number).applied = offset;
        advanced.send();
    }

    void restored() {
        partitions.values().forEach(partition -> partition.applied = partition.lastRow);
        Restore ended = restore;
        restore = null;
        if (ended != null) {
            log.info("Loaded table '{}': {} rows read", topic, ended.rows);
        }
    }

    /** Wakes those who wait, once the table can be read. */
    void loaded() {
        advanced.send();
    }

    /** Does what {@link GlobalTable#awaitCurrent} states. */
    void awaitCurrent(Duration timeout, BooleanSupplier isLoaded) {
        Deadline deadline = Deadline.after(timeout);
        String late = "The table '" + topic + "' did not catch up with its topic within " + timeout.toMillis() + " ms";
        if (!advanced.await(deadline, isLoaded)) {
            throw new TableNotReadyException(late + ": it has not loaded", null);
        }
        Cluster connection = cluster;
        if (connection == null) {
            return; // a test driver applies each record as it is piped in
        }
        TopicDescription current;
        Map<Integer, Long> ends;
        try {
            current = connection
                    .within(deadline.remaining())
                    .describe(List.of(topic))
                    .get(topic);
            if (current == null) {
                throw new TableNotReadyException(late + ": the topic does not exist", null);
            }
            ends = connection.within(deadline.remaining()).endOffsets(current);
        } catch (KafkaException ex) {
            throw new TableNotReadyException(late + ": " + Text.cause(ex), ex);
        }
        if (!advanced.await(deadline, () -> isOf(current.topicId()) && isLoaded.getAsBoolean() && hasReached(ends))) {
            throw new TableNotReadyException(late, null);
        }
    }

    /** Whether a loaded table shows every keyed record before these offsets. */
    private boolean hasReached(Map<Integer, Long> ends) {
        return ends.entrySet().stream().allMatch(end -> {
            Partition partition = partition(end.getKey());
            return Math.max(partition.fetchedTo, partition.restoreEnd) >= end.getValue()
                    && partition.applied >= Math.min(partition.lastRow, end.getValue() - 1);
        });
    }

    private Partition partition(int number) {
        return partitions.computeIfAbsent(number, unused -> new Partition(0));
    }

    private static final class Partition {

        final long restoreEnd;
        volatile long start;
        volatile long fetchedTo;
        volatile long lastRow = -1;
        volatile long applied = -1;

        Partition(long restoreEnd) {
            this.restoreEnd = restoreEnd;
        }
    }

    /** Touched only by the global thread. */
    private final class Restore {

        private long rows;
        private long beganNanos;
        private Deadline nextLog = Deadline.after(LOG_PAUSE);

        void advance(int count) {
            if (rows == 0) { // tables load one after another, so this one's clock starts with its first rows
                beganNanos = System.nanoTime();
                nextLog = Deadline.after(Duration.ZERO);
            }
            rows += count;
            if (!nextLog.hasPassed()) {
                return;
            }
            nextLog = Deadline.after(LOG_PAUSE);
            long done = partitions.values().stream()
                    .mapToLong(partition -> Math.max(0, partition.fetchedTo - partition.start))
                    .sum();
            long left = partitions.values().stream()
                    .mapToLong(partition ->
                            Math.max(0, partition.restoreEnd - Math.max(partition.fetchedTo, partition.start)))
                    .sum();
            if (done > 0 && left > 0) {
                String timeLeft = rows == count
                        ? "time left not known yet"
                        : "about " + Math.round((System.nanoTime() - beganNanos) / 1e9 * left / done) + " s left";
                log.info("Loading table '{}': {} rows, {}%, {}", topic, rows, 100 * done / (done + left), timeLeft);
            }
        }
    }
}
