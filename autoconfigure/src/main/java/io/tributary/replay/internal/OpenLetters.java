package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterCause;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.internal.SparingLog;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.storage.FrameReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** This instance's list of the application's open letters. It is built on first use, and brought up to date by each. */
public final class OpenLetters {
    private static final SparingLog log = new SparingLog(OpenLetters.class);

    /** A million letters for every 128 MB of heap. Later ones are listed once earlier ones have been closed. */
    private static final long CAPACITY = Runtime.getRuntime().maxMemory() / 128;

    /** A checkpoint is written when it would spare the next reader this many records, and more than it has letters. */
    private static final int WORTH_A_CHECKPOINT = 1_000;

    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(20);

    private final TopicRecords topics;
    private final ReplayTopics names;

    private final Map<Letters.Cause, Letters.Cause> causes = new HashMap<>();
    private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    private final Supersessions superseded = new Supersessions();
    private String topicId = "";
    private LetterCheckpoint open = LetterCheckpoint.empty();
    private long size;
    private long sinceCheckpoint;

    public OpenLetters(TopicRecords topics, ReplayTopics names) {
        this.topics = topics;
        this.names = names;
    }

    public synchronized List<DeadLetterCause> summarize(DeadLetterQuery query) {
        refresh();
        Map<Letters.Cause, LongSummaryStatistics> times = new HashMap<>();
        visit(
                query.criteria(),
                (columns, row) -> times.computeIfAbsent(columns.cause(row), unused -> new LongSummaryStatistics())
                        .accept(columns.time(row)));
        return times.entrySet().stream()
                .map(one -> new DeadLetterCause(
                        one.getKey().step(),
                        one.getKey().reason(),
                        one.getKey().exception(),
                        (int) one.getValue().getCount(),
                        Instant.ofEpochMilli(one.getValue().getMin()),
                        Instant.ofEpochMilli(one.getValue().getMax())))
                .sorted(Comparator.comparingInt(DeadLetterCause::count)
                        .reversed()
                        .thenComparing(DeadLetterCause::oldest))
                .toList();
    }

    synchronized Selection select(DeadLetterQuery query) {
        refresh();
        List<LetterId> ids = new ArrayList<>();
        visit(query.criteria(), (columns, row) -> ids.add(new LetterId(columns.partition, columns.offset(row))));
        return new Selection(topicId, ids);
    }

    /** The records of those letters that have not expired meanwhile, in the same order. */
    List<ConsumerRecord<byte[], byte[]>> read(List<LetterId> ids) {
        Map<LetterId, ConsumerRecord<byte[], byte[]>> found = new HashMap<>();
        ids.stream()
                .collect(Collectors.groupingBy(
                        LetterId::partition, Collectors.mapping(LetterId::offset, Collectors.toList())))
                .forEach((partition, offsets) -> topics.read(names.deadLetters(), partition, offsets)
                        .forEach(record -> found.put(new LetterId(partition, record.offset()), record)));
        return ids.stream().map(found::get).filter(Objects::nonNull).toList();
    }

    DeadLetter decode(ConsumerRecord<byte[], byte[]> record) {
        return Letters.read(record, requireNonNull(Letters.causeOf(record.headers(), names.applicationId())));
    }

    /** Tells the watcher of each closing and refusal as it is read, until the result is run. */
    Runnable watch(Watcher watcher) {
        watchers.add(watcher);
        return () -> watchers.remove(watcher);
    }

    synchronized boolean isClosed(LetterId letter) {
        return open.columns(letter.partition()).isClosed(letter.offset());
    }

    /** Waits for as long as more of the letters are done with. */
    void await(Collection<LetterId> ids, Predicate<LetterId> isDone) {
        List<LetterId> left = new ArrayList<>(ids);
        for (Deadline stalled = Deadline.after(PATIENCE); !left.isEmpty(); ) {
            readClosings(false);
            if (left.removeIf(isDone)) {
                stalled = Deadline.after(PATIENCE);
            } else {
                LockSupport.parkNanos(LOOK_AGAIN.toNanos());
            }
            Assert.state(
                    !stalled.hasPassed(),
                    () -> left.size() + " letters have not been taken up for " + PATIENCE.toSeconds()
                            + " s. They will be once their steps take records again; asking twice does no harm");
        }
    }

    /** Closings come first, so that a closed letter never takes memory. */
    synchronized void refresh() {
        String identity = requireNonNullElse(topics.identity(names.deadLetters()), "");
        if (!identity.equals(topicId)) {
            causes.clear();
            open = names.hasClosings()
                    ? LetterCheckpoint.find(topics, names.closings(), identity, this::intern)
                    : LetterCheckpoint.empty();
            topicId = identity;
        }
        boolean isSettled = false;
        for (boolean hasMore = true; hasMore; ) {
            readClosings(true);
            hasMore = superseded.isFull();
            superseded.closeIn(open.partitions().values());
            topics.starts(names.deadLetters())
                    .forEach((partition, start) -> open.columns(partition).keepOpenFrom(start));
            size = open.partitions().values().stream()
                    .mapToLong(LetterColumns::size)
                    .sum();
            topics.scan(names.deadLetters(), open.lettersRead(), this::add);
            isSettled = size < CAPACITY && superseded.areSettled();
        }
        // A list that is full has not read all letters, and a checkpoint would forget which of the later ones are
        // closed.
        if (names.hasClosings() && isSettled && sinceCheckpoint >= Math.max(WORTH_A_CHECKPOINT, size)) {
            sinceCheckpoint = 0;
            try {
                open.write(topics, names.closings(), topicId);
            } catch (KafkaException ex) {
                log.warn(
                        "checkpoint",
                        () -> "Cannot note the open dead letters, so the next start reads the closed ones too: "
                                + Text.cause(ex));
            }
        }
    }

    /** @param inRounds whether to pause when many of the notes of views have been read */
    private synchronized void readClosings(boolean inRounds) {
        if (names.hasClosings()) {
            topics.scan(names.closings(), open.closingsRead(), record -> {
                if (inRounds && superseded.isFull()) {
                    return false;
                }
                FrameReader frame = Closing.reader(record.value());
                Closing closing = Closing.readFrom(frame);
                sinceCheckpoint = closing.topicId().equals(LetterCheckpoint.idFor(topicId)) ? 0 : sinceCheckpoint + 1;
                if (closing.topicId().equals(topicId)) {
                    open.columns(closing.letter().partition())
                            .close(closing.letter().offset());
                    watchers.forEach(watcher -> watcher.answered(closing, null));
                } else if (closing.topicId().equals(Supersessions.ID)) {
                    superseded.add(closing, record.timestamp());
                } else if (closing.topicId().equals(Closing.refusals(topicId))) {
                    String reason = frame.text();
                    watchers.forEach(watcher -> watcher.answered(closing, reason));
                }
                return true;
            });
        }
    }

    private boolean add(ConsumerRecord<byte[], byte[]> record) {
        if (size >= CAPACITY) {
            log.warn(
                    "full",
                    () -> "Only " + size
                            + " open dead letters fit into this heap. Later ones are listed and counted once these are closed");
            return false;
        }
        Letters.Cause cause = Letters.causeOf(record.headers(), names.applicationId());
        if (cause != null
                && !superseded.take(Letters.tokenOf(record.headers()))
                && !open.columns(record.partition()).isClosed(record.offset())) {
            open.columns(record.partition()).add(record, intern(cause));
            size++;
        } else {
            sinceCheckpoint++;
        }
        return true;
    }

    /** Merges the partitions by time, and keeps the order within each, which is that of the failures of one key. */
    private void visit(DeadLetterQuery.Criteria wanted, ObjIntConsumer<LetterColumns> visitor) {
        long keyHash = LetterColumns.hash(wanted.key());
        Set<Letters.Cause> chosen =
                causes.keySet().stream().filter(cause -> matches(wanted, cause)).collect(Collectors.toSet());
        Queue<Cursor> cursors =
                new PriorityQueue<>(Comparator.comparingLong(cursor -> cursor.columns.time(cursor.row)));
        open.partitions().values().stream()
                .filter(columns -> columns.size() > 0)
                .forEach(columns -> cursors.add(new Cursor(columns)));
        for (long found = 0; !cursors.isEmpty() && found < (long) wanted.skip() + wanted.limit(); ) {
            Cursor next = cursors.remove();
            if (chosen.contains(next.columns.cause(next.row))
                    && matches(wanted, keyHash, next.columns, next.row)
                    && found++ >= wanted.skip()) {
                visitor.accept(next.columns, next.row);
            }
            if (++next.row < next.columns.size()) {
                cursors.add(next);
            }
        }
    }

    private static boolean matches(DeadLetterQuery.Criteria wanted, Letters.Cause cause) {
        return (wanted.step() == null
                        || wanted.step().equals(cause.step())
                        || wanted.step().equals(Text.dashed(cause.step())))
                && (wanted.reason() == null || wanted.reason() == cause.reason())
                && (wanted.exception() == null || wanted.exception().equals(cause.exception()));
    }

    private static boolean matches(DeadLetterQuery.Criteria wanted, long keyHash, LetterColumns columns, int row) {
        Instant time = Instant.ofEpochMilli(columns.time(row));
        return !time.isBefore(wanted.since())
                && time.isBefore(wanted.before())
                && (wanted.key() == null || keyHash == columns.keyHash(row))
                && (wanted.ids() == null
                        || wanted.ids().contains(new LetterId(columns.partition, columns.offset(row)).toString()));
    }

    private Letters.Cause intern(Letters.Cause cause) {
        return causes.computeIfAbsent(cause, same -> same);
    }

    /** Hears what became of requests. */
    interface Watcher {
        /** The refusal tells why the letter has not been closed, and is null if it has. */
        void answered(Closing closing, @Nullable String refusal);
    }

    record Selection(String topicId, List<LetterId> ids) {
        Stream<List<LetterId>> pages(int size) {
            return IntStream.iterate(0, from -> from < ids.size(), from -> from + size)
                    .mapToObj(from -> ids.subList(from, Math.min(ids.size(), from + size)));
        }
    }

    private static final class Cursor {
        final LetterColumns columns;
        int row;

        Cursor(LetterColumns columns) {
            this.columns = columns;
        }
    }
}
