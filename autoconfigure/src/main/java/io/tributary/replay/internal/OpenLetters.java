package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterCause;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.internal.SparingLog;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicRecords;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** This instance's list of the application's open letters. It is built on first use, and brought up to date by each. */
public final class OpenLetters {
    private static final SparingLog log = new SparingLog(OpenLetters.class);

    /** A million letters for every 128 MB of heap. Later ones are listed once earlier ones have been closed. */
    private static final long CAPACITY = Runtime.getRuntime().maxMemory() / 128;

    private final TopicRecords topics;
    private final ReplayTopics names;
    private final Map<Integer, LetterColumns> partitions = new TreeMap<>();
    private final Map<Integer, Long> lettersRead = new HashMap<>();
    private final Map<Integer, Long> closingsRead = new HashMap<>();
    private final Map<Letters.Cause, Letters.Cause> causes = new HashMap<>();
    private final List<Consumer<Closing>> watchers = new CopyOnWriteArrayList<>();
    private String topicId = "";
    private long size;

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

    /** Tells the watcher of each closing as it is read, until the result is run. */
    Runnable watch(Consumer<Closing> watcher) {
        watchers.add(watcher);
        return () -> watchers.remove(watcher);
    }

    synchronized boolean isClosed(LetterId letter) {
        return columns(letter.partition()).isClosed(letter.offset());
    }

    synchronized void readClosings() {
        if (names.isOn()) {
            topics.scan(names.closings(), closingsRead, record -> {
                Closing closing = Closing.readFrom(Closing.reader(record.value()));
                if (closing.topicId().equals(topicId)) {
                    columns(closing.letter().partition()).close(closing.letter().offset());
                    watchers.forEach(watcher -> watcher.accept(closing));
                }
                return true;
            });
        }
    }

    /** Closings come first, so that a closed letter never takes memory. */
    private void refresh() {
        String identity = requireNonNullElse(topics.identity(names.deadLetters()), "");
        if (!identity.equals(topicId)) {
            Stream.of(partitions, lettersRead, closingsRead, causes).forEach(Map::clear);
            topicId = identity;
        }
        readClosings();
        topics.starts(names.deadLetters())
                .forEach((partition, start) -> columns(partition).keepOpenFrom(start));
        size = partitions.values().stream().mapToLong(LetterColumns::size).sum();
        topics.scan(names.deadLetters(), lettersRead, this::add);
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
        if (cause != null && !columns(record.partition()).isClosed(record.offset())) {
            columns(record.partition()).add(record, causes.computeIfAbsent(cause, same -> same));
            size++;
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
        partitions.values().stream()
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

    private LetterColumns columns(int partition) {
        return partitions.computeIfAbsent(partition, LetterColumns::new);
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
