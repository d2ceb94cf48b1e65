package io.tributary.runtime.internal;

import io.tributary.kafka.internal.FetchedRecords;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * How many records of each partition one poll may give. Streams can neither commit nor stop at will within a poll's
 * records, so those must take well under a second. A partition that was part of a slow batch is kept from other topics until it has
 * been quick, which finds the one that is to blame.
 */
final class BatchSizes {

    private static final long TARGET = Duration.ofMillis(500).toNanos();

    /** What a partition with little traffic is allowed, as nothing tells how slow its next records will be. */
    private static final int FEW = 4;

    private final Map<TopicPartition, Integer> limits = new HashMap<>();
    private final Set<TopicPartition> slow = new HashSet<>();

    /** Where a very slow batch ended. If Kafka reads it again, the quick records before it say nothing about it. */
    private final Map<TopicPartition, Long> slowUpTo = new HashMap<>();

    private ConsumerRecords<byte[], byte[]> batch = ConsumerRecords.empty();
    private long began;
    private long excused;

    /** Between how many slow partitions the batch has been divided. */
    private int sharing = 1;

    boolean mayPassWhole(TopicPartition partition, int records) {
        return !slow.contains(partition) && records <= limit(partition);
    }

    /** Slow partitions of a topic divide a batch, as Streams goes through all its tasks for each record that one of them takes. */
    ConsumerRecords<byte[], byte[]> take(FetchedRecords fetched, List<TopicPartition> due) {
        if (due.isEmpty() || !slow.contains(due.get(0))) {
            return fetched.take(due.stream().filter(one -> !slow.contains(one)).toList(), this::limit);
        }
        int most = Math.max(1, limit(due.get(0)) / FEW);
        List<TopicPartition> chosen = Stream.concat(
                        Stream.of(due.get(0)),
                        due.stream()
                                .skip(1)
                                .filter(one -> slow.contains(one)
                                        && one.topic().equals(due.get(0).topic())
                                        && limit(one) >= most))
                .limit(most)
                .toList();
        sharing = chosen.size();
        return fetched.take(chosen, one -> limit(one) / sharing);
    }

    ConsumerRecords<byte[], byte[]> begin(ConsumerRecords<byte[], byte[]> records) {
        batch = records;
        began = System.nanoTime();
        excused = 0;
        return records;
    }

    /** For time in commits and timers, which would have been spent on any number of records. */
    void excuse(long nanos) {
        excused += nanos;
    }

    /** Whether the thread should have polled again by now. */
    boolean isOverdue() {
        return began != 0 && System.nanoTime() - began > 2 * TARGET;
    }

    /** Learns from the batch that the thread has now come back from. */
    void end() {
        long took = System.nanoTime() - began - excused;
        for (TopicPartition partition : batch.partitions()) {
            List<ConsumerRecord<byte[], byte[]>> records = batch.records(partition);
            int given = records.size();
            long last = given == 0 ? -1 : records.get(given - 1).offset();
            if (took > 2 * TARGET) {
                slowUpTo.merge(partition, last, Math::max);
            }
            if (took <= TARGET / 2) {
                int grown = Math.max(2 * given, Math.min(limit(partition), FEW));
                limits.put(partition, last < slowUpTo.getOrDefault(partition, -1L) ? Math.min(grown, FEW) : grown);
                slow.remove(partition);
            } else {
                // A very slow batch may have been abandoned halfway, so its time says little about each record.
                int alone = Math.max(1, given * sharing);
                limits.put(partition, took <= TARGET ? alone : took <= 2 * TARGET ? Math.max(1, alone / 2) : 1);
                slow.add(partition);
            }
        }
        batch = ConsumerRecords.empty();
        sharing = 1;
    }

    private int limit(TopicPartition partition) {
        return limits.getOrDefault(partition, FEW);
    }
}
