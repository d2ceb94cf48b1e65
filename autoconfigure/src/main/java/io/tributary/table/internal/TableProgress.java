package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.Activity;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.lifecycle.Signal;
import io.tributary.table.GlobalTable;
import io.tributary.table.TableNotReadyException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How far a table has come in its topic. */
public final class TableProgress {

    private static final Logger log = LoggerFactory.getLogger(TableProgress.class);
    private static final Duration LOG_PAUSE = Duration.ofSeconds(5);

    private final String topic;
    private final Map<Integer, Long> positions = new ConcurrentHashMap<>();
    private final Signal advanced = new Signal();
    private volatile @Nullable Load load;
    private volatile @Nullable Uuid topicId;
    private volatile @Nullable Cluster cluster;
    private final Map<Integer, Long> latest = new ConcurrentHashMap<>();
    private volatile @Nullable Throwable outage;
    private volatile @Nullable Busy busy;

    TableProgress(String topic) {
        this.topic = topic;
    }

    /** Notes from which offsets to which the load that is about to begin must get. */
    public void loading(Cluster connection, Uuid id, Map<Integer, Long> starts, Map<Integer, Long> ends) {
        positions.clear();
        latest.clear();
        latest.putAll(ends);
        outage = null;
        positions.putAll(starts);
        load = new Load(ends);
        topicId = id;
        cluster = connection;
    }

    /** Whether the load has got to its end, which is logged once. */
    public boolean finishLoading() {
        Load current = load;
        if (current != null && hasReached(current.ends)) {
            load = null;
            log.info("Loaded table '{}': {} rows read", topic, current.rows);
        }
        return load == null;
    }

    /** How far the load has come. */
    public int percent() {
        Load current = load;
        return current == null
                ? (topicId == null ? 0 : 100)
                : (int) (100 - 100 * offsetsLeft(current.ends) / Math.max(1, current.total));
    }

    /** Whether the table was loaded from this very topic, and not from an earlier one of the same name. */
    public boolean isOf(Uuid id) {
        return id.equals(topicId);
    }

    /** Notes where a partition of the topic ends now. */
    public void sawEnd(int partition, long offset) {
        latest.put(partition, offset);
    }

    /** By how many offsets the table is behind its topic. */
    public long lag() {
        return offsetsLeft(latest);
    }

    /** Why no more of the topic can be read for now, or null. */
    public @Nullable Throwable outage() {
        return outage;
    }

    public void setOutage(@Nullable Throwable cause) {
        outage = cause;
    }

    /** The calling thread begins work that should take a moment, such as one row, or with false has none. */
    public void setBusy(boolean begins) {
        busy = begins ? new Busy(Thread.currentThread(), System.nanoTime()) : null;
    }

    /** The work under way, if any. */
    public Optional<Activity> activity() {
        return Optional.ofNullable(busy)
                .map(work -> new Activity(
                        "The table '" + topic + "'",
                        Duration.ofNanos(System.nanoTime() - work.since()),
                        work.thread()));
    }

    /** The thread that is busy has come to another row. */
    void working() {
        Busy work = busy;
        if (work != null && work.thread().equals(Thread.currentThread())) {
            setBusy(true);
        }
    }

    void applied(int partition, int rows, long nextOffset) {
        positions.put(partition, nextOffset);
        Load current = load;
        if (current != null) {
            current.advance(rows);
        }
        advanced.send();
    }

    void changed() {
        advanced.send();
    }

    /** Looks again after each write. */
    boolean await(Deadline deadline, BooleanSupplier condition) {
        return advanced.await(deadline, condition);
    }

    boolean isOnBroker() {
        return cluster != null;
    }

    /** Tells, without ever waiting, whether the table has all that its topic had when this was called. It is for one thread. */
    public BooleanSupplier whenCurrent() {
        Cluster connection = cluster;
        if (connection == null) {
            return () -> true;
        }
        AtomicReference<CompletableFuture<Map<Integer, Long>>> asked =
                new AtomicReference<>(connection.committedEnds(topic));
        return () -> {
            CompletableFuture<Map<Integer, Long>> ends = requireNonNull(asked.get());
            if (!ends.isDone()) {
                return false;
            }
            if (ends.isCompletedExceptionally()) {
                asked.set(connection.committedEnds(topic));
                return false;
            }
            return hasReached(ends.join());
        };
    }

    /** Does what {@link GlobalTable#awaitCurrent} states. */
    public void awaitCurrent(Duration timeout, BooleanSupplier isLoaded) {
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

    private boolean hasReached(Map<Integer, Long> ends) {
        return offsetsLeft(ends) == 0;
    }

    private long offsetsLeft(Map<Integer, Long> ends) {
        return ends.entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - positions.getOrDefault(end.getKey(), 0L)))
                .sum();
    }

    private record Busy(Thread thread, long since) {}

    /** Touched only by the thread that loads. */
    private final class Load {
        private final Map<Integer, Long> ends;
        private final long total;
        private final long beganNanos = System.nanoTime();
        private long rows;
        private Deadline nextLog = Deadline.after(Duration.ZERO);

        Load(Map<Integer, Long> ends) {
            this.ends = ends;
            this.total = offsetsLeft(ends);
        }

        void advance(int count) {
            rows += count;
            if (!nextLog.hasPassed()) {
                return;
            }
            nextLog = Deadline.after(LOG_PAUSE);
            long left = offsetsLeft(ends);
            if (left > 0 && left < total) {
                String timeLeft = rows == count
                        ? "time left not known yet"
                        : "about " + Math.round((System.nanoTime() - beganNanos) / 1e9 * left / (total - left))
                                + " s left";
                log.info("Loading table '{}': {} rows, {}%, {}", topic, rows, 100 * (total - left) / total, timeLeft);
            }
        }
    }
}
