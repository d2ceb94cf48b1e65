package io.tributary.command.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.internal.SparingLog;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the outbox, hands its responses on, and commits up to the first one that has not ended. */
final class OutboxConsumer implements AutoCloseable, ConsumerRebalanceListener {

    static final Duration CLOSE = Duration.ofSeconds(1);
    private static final Logger log = LoggerFactory.getLogger(OutboxConsumer.class);
    private static final Duration COMMIT_PAUSE = Duration.ofSeconds(1);

    private final String outbox;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final ResponseProducer producer;
    private final ResponseProperties properties;
    private final ResponseStats stats;
    private final Queue<Delivery> backlog = new ArrayDeque<>();
    private final Map<TopicPartition, Progress> progress = new HashMap<>();
    private Deadline nextCommit = Deadline.after(COMMIT_PAUSE);
    private final SparingLog refusals = new SparingLog(OutboxConsumer.class);
    private Duration wait = Duration.ZERO;

    OutboxConsumer(
            String outbox,
            Map<String, Object> consumerConfig,
            ResponseProducer producer,
            ResponseProperties properties,
            ResponseStats stats) {
        this.outbox = outbox;
        this.producer = producer;
        this.properties = properties;
        this.stats = stats;
        try {
            this.consumer =
                    new KafkaConsumer<>(consumerConfig, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        } catch (RuntimeException ex) {
            producer.close();
            throw ex;
        }
        consumer.subscribe(List.of(outbox), this);
    }

    void step() {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
        records.forEach(this::accept);
        // The position is also past a transaction's marker, which would otherwise count as lag for ever.
        records.nextOffsets()
                .forEach((partition, next) ->
                        progress.computeIfAbsent(partition, unused -> new Progress()).next = next.offset());
        while (!backlog.isEmpty() && producer.offer(backlog.element())) {
            backlog.remove();
        }
        wait = producer.sendReady();
        if (backlog.isEmpty()) {
            consumer.resume(consumer.paused());
        } else {
            consumer.pause(consumer.assignment());
            wait = Duration.ofMillis(1);
        }
        if (nextCommit.hasPassed()) {
            nextCommit = Deadline.after(COMMIT_PAUSE);
            Map<TopicPartition, OffsetAndMetadata> offsets = offsets(progress.keySet());
            offsets.entrySet()
                    .removeIf(entry -> !requireNonNull(progress.get(entry.getKey()))
                            .moveCommitTo(entry.getValue().offset()));
            if (!offsets.isEmpty()) {
                consumer.commitAsync(offsets, (committed, failure) -> log.debug("Committed {}", committed, failure));
            }
        }
    }

    /** Delivers what Streams wrote before it stopped. What is left stays in the outbox for the next owner. */
    void drain(Deadline deadline, Cluster cluster) {
        try {
            Cluster hurried = cluster.within(deadline.remaining());
            Map<Integer, Long> ends = hurried.offsets(
                    requireNonNull(hurried.describe(List.of(outbox)).get(outbox)),
                    OffsetSpec.latest(),
                    IsolationLevel.READ_UNCOMMITTED);
            BooleanSupplier read = () -> consumer.assignment().stream()
                    .allMatch(partition -> consumer.position(partition, deadline.remaining())
                            >= ends.getOrDefault(partition.partition(), 0L));
            while (!deadline.hasPassed() && !(backlog.isEmpty() && producer.isSettled() && read.getAsBoolean())) {
                wait = Duration.ofMillis(5);
                step();
            }
        } catch (KafkaException ex) {
            log.warn("Some responses may stay in '{}' until an instance runs again: {}", outbox, Text.cause(ex));
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        producer.sendReady();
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
        try (producer) {
            consumer.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(CLOSE));
        }
    }

    private void accept(ConsumerRecord<byte[], byte[]> record) {
        Runnable finished = progress.computeIfAbsent(
                        new TopicPartition(record.topic(), record.partition()), unused -> new Progress())
                .begin(record.offset());
        Consumer<ResponseStats.Outcome> end = outcome -> {
            stats.outcomes().add(outcome);
            finished.run();
            if (outcome != ResponseStats.Outcome.DELIVERED) {
                refusals.warn(
                        outcome,
                        () -> "A response for '" + Text.line(Bytes.wrap(record.key())) + "' was not delivered: "
                                + Text.dashed(outcome.name()) + ". Allowed topics are " + properties.allowedTopics());
            }
        };
        OutboxEntry entry;
        try {
            entry = OutboxEntry.fromBytes(record.value());
        } catch (RuntimeException notAResponse) {
            end.accept(ResponseStats.Outcome.UNDELIVERABLE);
            return;
        }
        if (properties.allows(entry.topic()) && !entry.topic().equals(outbox)) {
            backlog.add(new Delivery(entry, record.headers(), Deadline.after(properties.deliveryTimeout()), end));
        } else {
            end.accept(ResponseStats.Outcome.NOT_ALLOWED);
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> offsets(Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        progress.forEach((partition, one) -> offsets.put(partition, new OffsetAndMetadata(one.firstUnfinished())));
        offsets.keySet().retainAll(partitions);
        return offsets;
    }

    /** One outbox partition, for as long as this instance owns it. */
    private static final class Progress {

        private final NavigableSet<Long> unfinished = new TreeSet<>();
        private long next;
        private long committed = -1;

        Runnable begin(long offset) {
            unfinished.add(offset);
            next = offset + 1;
            return () -> unfinished.remove(offset);
        }

        long firstUnfinished() {
            return unfinished.isEmpty() ? next : unfinished.first();
        }

        boolean moveCommitTo(long offset) {
            boolean moved = offset != committed;
            committed = offset;
            return moved;
        }
    }
}
