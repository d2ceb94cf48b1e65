package io.tributary.command.internal.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.command.internal.server.Parcel;
import io.tributary.command.internal.server.Posted;
import io.tributary.command.internal.server.ResponseQueue;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the outbox into the queue, and commits up to the first parcel that has not ended. */
final class OutboxConsumer implements AutoCloseable, ConsumerRebalanceListener {

    static final Duration CLOSE = Duration.ofSeconds(1);

    private static final Logger log = LoggerFactory.getLogger(OutboxConsumer.class);
    private static final Duration COMMIT_PAUSE = Duration.ofSeconds(1);
    private static final Duration BUSY = Duration.ofMillis(5);
    private static final Duration IDLE = Duration.ofMillis(200);
    private static final byte[] NO_VALUE = {};

    private final String outbox;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final ResponseQueue queue;
    private final Map<TopicPartition, Progress> progress = new HashMap<>();
    private Deadline nextCommit = Deadline.after(COMMIT_PAUSE);

    OutboxConsumer(String outbox, Map<String, Object> consumerConfig, ResponseQueue queue) {
        this.outbox = outbox;
        this.queue = queue;
        this.consumer = new KafkaConsumer<>(consumerConfig, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(List.of(outbox), this);
    }

    void step() {
        step(IDLE);
    }

    /** Has what Streams wrote before it stopped delivered. What is left stays in the outbox for the next owner. */
    void drain(Deadline deadline, Cluster cluster, BooleanSupplier isSettled) {
        try {
            Cluster hurried = cluster.within(deadline.remaining());
            Map<Integer, Long> ends = hurried.endOffsets(
                    requireNonNull(hurried.describe(List.of(outbox)).get(outbox)));
            BooleanSupplier read = () -> consumer.assignment().stream()
                    .allMatch(partition -> consumer.position(partition, deadline.remaining())
                            >= ends.getOrDefault(partition.partition(), 0L));
            while (!deadline.hasPassed() && !(isSettled.getAsBoolean() && read.getAsBoolean())) {
                step(BUSY);
            }
        } catch (KafkaException ex) {
            log.warn("Some responses may stay in '{}' until an instance runs again: {}", outbox, Text.cause(ex));
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        try {
            consumer.commitSync(offsets(partitions), CLOSE);
        } catch (KafkaException ex) {
            log.debug("Could not commit, so some responses will be delivered again", ex);
        }
        onPartitionsLost(partitions);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        partitions.forEach(progress::remove);
    }

    @Override
    public void close() {
        consumer.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(CLOSE));
    }

    private void step(Duration wait) {
        boolean hasRoom = queue.fromOutbox().hasRoom();
        if (hasRoom) {
            consumer.resume(consumer.paused());
        } else {
            consumer.pause(consumer.assignment());
        }
        ConsumerRecords<byte[], byte[]> records = consumer.poll(hasRoom ? wait : BUSY);
        records.partitions().forEach(partition -> post(records.records(partition), progressIn(partition)));
        // The position is also past a transaction's marker, which would otherwise count as lag for ever.
        records.nextOffsets().forEach((partition, next) -> progressIn(partition).next = next.offset());
        if (nextCommit.hasPassed()) {
            nextCommit = Deadline.after(COMMIT_PAUSE);
            Map<TopicPartition, OffsetAndMetadata> offsets = offsets(progress.keySet());
            offsets.entrySet()
                    .removeIf(entry -> !progressIn(entry.getKey())
                            .moveCommitTo(entry.getValue().offset()));
            if (!offsets.isEmpty()) {
                consumer.commitAsync(offsets, (committed, failure) -> log.debug("Committed {}", committed, failure));
            }
        }
    }

    private void post(List<ConsumerRecord<byte[], byte[]>> records, Progress partition) {
        Parcel parcel = queue.fromOutbox().newParcel(records.get(0).offset());
        records.forEach(record -> parcel.add(requireNonNullElse(record.value(), NO_VALUE), record.headers()));
        queue.post(parcel, partition.posted);
        partition.next = records.get(records.size() - 1).offset() + 1;
    }

    private Progress progressIn(TopicPartition partition) {
        return progress.computeIfAbsent(partition, unused -> new Progress());
    }

    private Map<TopicPartition, OffsetAndMetadata> offsets(Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        progress.forEach((partition, one) ->
                offsets.put(partition, new OffsetAndMetadata(one.posted.firstUnfinished(one.next))));
        offsets.keySet().retainAll(partitions);
        return offsets;
    }

    /** One outbox partition, for as long as this instance owns it. */
    private static final class Progress {

        private final Posted posted = new Posted();
        private long next;
        private long committed = -1;

        boolean moveCommitTo(long offset) {
            boolean moved = offset != committed;
            committed = offset;
            return moved;
        }
    }
}
