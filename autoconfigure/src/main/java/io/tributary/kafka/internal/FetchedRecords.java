package io.tributary.kafka.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.MemoryBudget;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Records that a consumer has fetched, and Streams has not been given yet. Partitions take turns. */
public final class FetchedRecords {

    /** The default of {@code fetch.max.bytes}. A paused partition can keep one whole response alive in the consumer. */
    public static final int RESPONSE_BYTES = 4 << 20;

    private static final int ENOUGH_RECORDS = 1_000;
    private static final int ENOUGH_BYTES = 1 << 20;
    private static final int RECORD_OVERHEAD = 150;

    private final Consumer<byte[], byte[]> consumer;
    private final MemoryBudget memory;
    private final Map<TopicPartition, Fetched> partitions = new LinkedHashMap<>();
    private final Map<String, MemoryBudget.Share> shares = new HashMap<>();
    final Set<TopicPartition> pausedHere = new HashSet<>();

    FetchedRecords(Consumer<byte[], byte[]> consumer, MemoryBudget memory) {
        this.consumer = consumer;
        this.memory = memory;
    }

    public boolean isEmpty() {
        return partitions.isEmpty();
    }

    /** Polls the partitions that need more. The others are paused only meanwhile, so that Streams' own pausing stays as it is. */
    public ConsumerRecords<byte[], byte[]> fetch(Duration timeout) {
        if (!isEmpty()) {
            consumer.assignment().stream().filter(this::hasEnough).forEach(pausedHere::add);
            pausedHere.removeAll(consumer.paused());
            consumer.pause(pausedHere);
        }
        try {
            return consumer.poll(timeout);
        } finally {
            if (!pausedHere.isEmpty()) {
                pausedHere.retainAll(consumer.assignment());
                consumer.resume(pausedHere);
                pausedHere.clear();
            }
        }
    }

    /** Also notes a position that has moved with no records, as it does past a transaction's marker. */
    public void keep(ConsumerRecords<byte[], byte[]> records) {
        records.partitions().forEach(partition -> of(partition).add(records.records(partition)));
        records.nextOffsets().forEach((partition, next) -> of(partition).next = next);
    }

    /** The wanted partitions that have something and that Streams has not paused, the one whose turn it is first. */
    public List<TopicPartition> inTurn(Predicate<TopicPartition> wanted) {
        if (isEmpty()) {
            return List.of();
        }
        Set<TopicPartition> paused = consumer.paused();
        return partitions.keySet().stream()
                .filter(one -> wanted.test(one) && !paused.contains(one))
                .toList();
    }

    /** Streams commits the next offsets that it is given, so those must never be past a record that stays here. */
    public ConsumerRecords<byte[], byte[]> take(List<TopicPartition> from, ToIntFunction<TopicPartition> limits) {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> taken = new LinkedHashMap<>();
        Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
        for (TopicPartition partition : from) {
            Fetched fetched = requireNonNull(partitions.remove(partition));
            List<ConsumerRecord<byte[], byte[]>> records = fetched.take(limits.applyAsInt(partition));
            if (!records.isEmpty()) {
                ConsumerRecord<byte[], byte[]> last = records.get(records.size() - 1);
                taken.put(partition, records);
                next.put(partition, new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), ""));
            }
            if (!fetched.records.isEmpty()) {
                partitions.put(partition, fetched);
            } else if (fetched.next != null) {
                next.put(partition, fetched.next);
            }
        }
        return new ConsumerRecords<>(taken, next);
    }

    int count(TopicPartition partition) {
        Fetched fetched = partitions.get(partition);
        return fetched == null ? 0 : fetched.records.size();
    }

    long firstOffset(TopicPartition partition) {
        return of(partition).records.element().offset();
    }

    void discard(Collection<?> some) {
        some.stream().map(partitions::remove).filter(Objects::nonNull).forEach(gone -> gone.take(Integer.MAX_VALUE));
    }

    void discardAll() {
        discard(List.copyOf(partitions.keySet()));
    }

    private boolean hasEnough(TopicPartition partition) {
        Fetched fetched = partitions.get(partition);
        return (fetched != null && fetched.hasEnough()) || shareOf(partition).isFull();
    }

    private Fetched of(TopicPartition partition) {
        return partitions.computeIfAbsent(partition, unused -> new Fetched(shareOf(partition)));
    }

    private MemoryBudget.Share shareOf(TopicPartition partition) {
        return shares.computeIfAbsent(partition.topic(), unused -> memory.newShare());
    }

    /** Reading a header also makes it let go of the response that it came in. */
    private static long size(ConsumerRecord<byte[], byte[]> record) {
        long size = RECORD_OVERHEAD + (long) record.serializedKeySize() + record.serializedValueSize();
        for (Header header : record.headers()) {
            size += header.key().length() + (header.value() == null ? 0 : header.value().length);
        }
        return size;
    }

    private static final class Fetched {
        final Queue<ConsumerRecord<byte[], byte[]>> records = new ArrayDeque<>();
        private final MemoryBudget.Share share;
        private long bytes;
        private long charged;

        @Nullable
        OffsetAndMetadata next;

        Fetched(MemoryBudget.Share share) {
            this.share = share;
        }

        boolean hasEnough() {
            return records.size() >= ENOUGH_RECORDS || bytes >= ENOUGH_BYTES;
        }

        void add(List<ConsumerRecord<byte[], byte[]>> more) {
            next = null;
            records.addAll(more);
            more.forEach(record -> bytes += size(record));
            charge();
        }

        List<ConsumerRecord<byte[], byte[]>> take(int limit) {
            List<ConsumerRecord<byte[], byte[]>> taken = new ArrayList<>(Math.min(limit, records.size()));
            while (taken.size() < limit && !records.isEmpty()) {
                bytes -= size(records.element());
                taken.add(records.remove());
            }
            charge();
            return taken;
        }

        private void charge() {
            long now = bytes + (hasEnough() ? RESPONSE_BYTES : 0);
            share.add(now - charged);
            charged = now;
        }
    }
}
