package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.cluster.TopicRecords;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Finds out from their topic which rows have had a later record. It reads each partition once, however many rows there are. */
final class LaterRecords {

    private final TopicRecords topics;
    private final String topic;
    private final Map<Integer, Long> starts;
    private final Map<Integer, Long> ends;
    private final Map<Integer, Long> positions = new HashMap<>();
    private final Map<Bytes, List<Row>> byKey = new HashMap<>();
    private final Map<List<Long>, List<Row>> byPlace = new HashMap<>();

    LaterRecords(TopicRecords topics, String topic) {
        this.topics = topics;
        this.topic = topic;
        this.starts = topics.starts(topic);
        this.ends = topics.ends(topic);
        ends.keySet().forEach(partition -> positions.put(partition, Long.MAX_VALUE));
    }

    /** All rows are added before the first {@link #catchUp}. */
    Row add(Version version) {
        SourceRecord record = version.record();
        byte[] key = requireNonNull(record.key());
        Row row = new Row(record, version.isUnseen());
        row.isCovered = record.offset() >= starts.getOrDefault(record.partition(), 0L)
                && record.offset() < ends.getOrDefault(record.partition(), 0L);
        byKey.computeIfAbsent(Bytes.wrap(key), unused -> new ArrayList<>(1)).add(row);
        byPlace.computeIfAbsent(List.of((long) record.partition(), record.offset()), unused -> new ArrayList<>(1))
                .add(row);
        positions.computeIfPresent(record.partition(), (partition, from) -> Math.min(from, record.offset()));
        // If the topic has gained partitions, the key's later records are in another.
        int usual = Utils.toPositive(Utils.murmur2(key)) % Math.max(1, ends.size());
        if (usual != record.partition()) {
            positions.replace(usual, 0L);
        }
        return row;
    }

    void catchUp() {
        topics.scan(topic, positions, record -> {
            byPlace.getOrDefault(List.of((long) record.partition(), record.offset()), List.of())
                    .forEach(row -> row.findInItsPlace(record));
            byKey.getOrDefault(Bytes.wrap(record.key()), List.of()).forEach(row -> row.compareWith(record));
            return true;
        });
    }

    /**
     * The record of a letter.
     *
     * @param isUnseen whether a later value would never reach the letter's step
     */
    record Version(SourceRecord record, Predicate<byte @Nullable []> isUnseen) {}

    /** What is known of a row's version. */
    enum Standing {
        CURRENT,
        SUPERSEDED,
        /** The records that would tell have gone, or the later one is a delete that the step is not given. */
        UNKNOWN
    }

    /** The version of a row that a letter has. */
    static final class Row {
        private final SourceRecord own;
        private final Predicate<byte @Nullable []> isUnseen;
        private boolean isCovered;
        private boolean isThere;
        private boolean isDisplaced;
        private boolean hasLater;
        private boolean hasUnseen;

        private Row(SourceRecord own, Predicate<byte @Nullable []> isUnseen) {
            this.own = own;
            this.isUnseen = isUnseen;
        }

        /** Compaction removes a record only for a later one, though that may have been a delete and have gone too. */
        Standing standing() {
            if (isDisplaced) {
                return Standing.UNKNOWN;
            }
            if (hasLater || (isCovered && !isThere && !isUnseen.test(null))) {
                return Standing.SUPERSEDED;
            }
            return isThere && !hasUnseen ? Standing.CURRENT : Standing.UNKNOWN;
        }

        private void findInItsPlace(ConsumerRecord<byte[], byte[]> record) {
            isThere = Arrays.equals(record.key(), own.key()) && Arrays.equals(record.value(), own.value());
            isDisplaced = !isThere;
        }

        private void compareWith(ConsumerRecord<byte[], byte[]> record) {
            if (!hasLater
                    && (record.partition() == own.partition()
                            ? record.offset() > own.offset()
                            : record.timestamp() > own.timestamp())) {
                hasUnseen = isUnseen.test(record.value());
                hasLater = !hasUnseen;
            }
        }
    }
}
