package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Records that the consumer has fetched, and Streams has not been given yet. Partitions take turns. */
final class FetchedRecords {

    private static final int ENOUGH_RECORDS = 1_000;
    private static final int ENOUGH_BYTES = 1_048_576;

    private final Map<TopicPartition, Waiting> partitions = new LinkedHashMap<>();

    boolean isEmpty() {
        return partitions.isEmpty();
    }

    /** Also notes a position that has moved with no records, as it does past a transaction's marker. */
    void add(ConsumerRecords<byte[], byte[]> records) {
        for (TopicPartition partition : records.partitions()) {
            Waiting waiting = partitions.computeIfAbsent(partition, unused -> new Waiting());
            waiting.next = null;
            for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
                waiting.records.add(record);
                waiting.bytes += size(record);
            }
        }
        records.nextOffsets()
                .forEach((partition, next) ->
                        partitions.computeIfAbsent(partition, unused -> new Waiting()).next = next);
    }

    /** The partitions that have something, the one whose turn it is first. */
    List<TopicPartition> inTurn(Predicate<TopicPartition> wanted) {
        return partitions.keySet().stream().filter(wanted).toList();
    }

    /** Whether no more should be fetched for now. */
    boolean hasEnough(TopicPartition partition) {
        Waiting waiting = partitions.get(partition);
        return waiting != null && (waiting.records.size() >= ENOUGH_RECORDS || waiting.bytes >= ENOUGH_BYTES);
    }

    int count(TopicPartition partition) {
        Waiting waiting = partitions.get(partition);
        return waiting == null ? 0 : waiting.records.size();
    }

    long firstOffset(TopicPartition partition) {
        return requireNonNull(partitions.get(partition)).records.element().offset();
    }

    /** Streams commits the next offsets that it is given, so those must never be past a record that stays here. */
    ConsumerRecords<byte[], byte[]> take(List<TopicPartition> from, Pace pace) {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> taken = new LinkedHashMap<>();
        Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
        for (TopicPartition partition : from) {
            Waiting waiting = requireNonNull(partitions.remove(partition));
            List<ConsumerRecord<byte[], byte[]>> records = waiting.take(pace.limit(partition));
            if (!records.isEmpty()) {
                ConsumerRecord<byte[], byte[]> last = records.get(records.size() - 1);
                taken.put(partition, records);
                next.put(partition, new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), ""));
            }
            if (!waiting.records.isEmpty()) {
                partitions.put(partition, waiting);
            } else if (waiting.next != null) {
                next.put(partition, waiting.next);
            }
        }
        return new ConsumerRecords<>(taken, next);
    }

    void discard(Collection<?> some) {
        some.forEach(partitions::remove);
    }

    void discardAll() {
        partitions.clear();
    }

    private static long size(ConsumerRecord<byte[], byte[]> record) {
        return Math.max(0, record.serializedValueSize());
    }

    private static final class Waiting {
        final Queue<ConsumerRecord<byte[], byte[]>> records = new ArrayDeque<>();
        long bytes;

        @Nullable
        OffsetAndMetadata next;

        List<ConsumerRecord<byte[], byte[]>> take(int limit) {
            List<ConsumerRecord<byte[], byte[]>> taken = new ArrayList<>(Math.min(limit, records.size()));
            while (taken.size() < limit && !records.isEmpty()) {
                bytes -= size(records.element());
                taken.add(records.remove());
            }
            return taken;
        }
    }
}
