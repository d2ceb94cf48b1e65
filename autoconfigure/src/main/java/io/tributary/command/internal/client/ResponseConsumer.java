package io.tributary.command.internal.client;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.lifecycle.Signal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.Assert;

/** Reads the response topic by assignment, on a thread of its own, and follows it when it is re-created. */
final class ResponseConsumer {

    private static final Logger log = LoggerFactory.getLogger(ResponseConsumer.class);
    private static final Duration POLL = Duration.ofMillis(200);

    private final ResponseTopic topic;
    private final ClientConfig config;
    private final PendingCalls calls;
    private final Executor executor;
    private final Signal changed = new Signal();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile @Nullable TopicDescription latest;
    private volatile @Nullable RuntimeException problem;
    private volatile boolean ready;

    /** Where a new consumer goes on, as long as the topic is still the one with this id. */
    private final Map<TopicPartition, Long> positions = new HashMap<>();

    private @Nullable Uuid readTopic;

    ResponseConsumer(ResponseTopic topic, ClientConfig config, PendingCalls calls, Executor executor) {
        this.executor = executor;
        this.topic = topic;
        this.config = config;
        this.calls = calls;
    }

    /** Opens on first use, and waits until no response can be missed. Throws what trying again would not mend. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void awaitReady(Call call) {
        if (started.compareAndSet(false, true)) {
            executor.execute(this::run);
        }
        if (!ready) {
            call.outcome().whenComplete((reply, failure) -> changed.send());
            changed.await(call.deadline(), () -> ready || call.hasEnded() || problem != null);
        }
        RuntimeException current = problem;
        if (!ready && current != null) {
            throw current;
        }
        Assert.state(ready, () -> "The response topic '" + topic.name() + "' could not be opened in time");
    }

    boolean isReady() {
        return ready;
    }

    /** Looks whether the topic is still the one being read. */
    void verify() {
        latest = topic.ensure();
    }

    /** The caller interrupts the executor's threads after this, and may then wait for the result. */
    Future<Void> close() {
        closed.complete(null);
        return started.compareAndSet(false, true) ? closed : ended;
    }

    private void run() {
        while (!closed.isDone()) {
            try {
                read();
            } catch (RuntimeException ex) {
                if (!closed.isDone()) {
                    log.warn(
                            "Cannot read the response topic '{}', and will try again: {}",
                            topic.name(),
                            Text.cause(ex));
                    problem = ex instanceof RetriableException
                            ? null
                            : new IllegalStateException("Cannot use the response topic '" + topic.name() + "' ("
                                    + Text.cause(ex) + "). Without admin rights, set tributary.client.response-topic");
                    changed.send();
                    Deadline.after(Duration.ofSeconds(1)).await(closed);
                }
            }
        }
        ended.complete(null);
    }

    private void read() {
        TopicDescription reading = topic.ensure();
        latest = reading;
        KafkaConsumer<byte[], byte[]> consumer = config.newConsumer();
        try {
            List<TopicPartition> partitions = reading.partitions().stream()
                    .map(info -> new TopicPartition(topic.name(), info.partition()))
                    .toList();
            consumer.assign(partitions);
            if (!ready && !topic.isGenerated()) {
                consumer.seekToEnd(partitions);
            }
            if (!reading.topicId().equals(readTopic)) {
                positions.clear();
                readTopic = reading.topicId();
            }
            positions.forEach(consumer::seek);
            partitions.forEach(partition -> positions.put(partition, consumer.position(partition)));
            ready = true;
            changed.send();
            while (!closed.isDone() && isSame(reading, requireNonNull(latest))) {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
                records.forEach(response -> calls.answer(response.headers(), response.value()));
                records.nextOffsets().forEach((partition, next) -> positions.put(partition, next.offset()));
            }
        } finally {
            Thread.interrupted(); // clears the flag, or closing would throw
            consumer.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(Duration.ZERO));
        }
    }

    private static boolean isSame(TopicDescription one, TopicDescription other) {
        return one.topicId().equals(other.topicId())
                && one.partitions().size() == other.partitions().size();
    }
}
