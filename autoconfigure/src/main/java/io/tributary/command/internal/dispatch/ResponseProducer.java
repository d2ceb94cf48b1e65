package io.tributary.command.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Writes responses to their topics without ever waiting for one. Used by one thread. */
final class ResponseProducer implements AutoCloseable {

    private static final Duration BUSY = Duration.ofMillis(1);
    private static final Duration STUCK = Duration.ofMillis(50);
    private static final Duration IDLE = Duration.ofMillis(200);

    private final Producer<byte[], byte[]> producer;
    private final Admin admin;
    private final ResponseProperties properties;
    private final Map<String, Destination> destinations = new HashMap<>();
    private final Queue<Runnable> callbacks = new ConcurrentLinkedQueue<>();
    private final Set<Delivery> unfinished = Collections.newSetFromMap(new IdentityHashMap<>());
    private long bytes;

    ResponseProducer(Producer<byte[], byte[]> producer, Admin admin, ResponseProperties properties) {
        this.producer = producer;
        this.admin = admin;
        this.properties = properties;
    }

    /** Makes room by evicting stuck destinations. False if healthy ones fill it, so that the caller should try again. */
    boolean offer(Delivery delivery) {
        String topic = delivery.entry().topic();
        while (!destinations.containsKey(topic) && destinations.size() >= properties.maxDestinations()) {
            if (!destinations.values().removeIf(Destination::isEmpty) && !evictLongestStuck()) {
                return false;
            }
        }
        while (bytes > 0 && bytes + delivery.size() > properties.maxBuffered().toBytes()) {
            if (!evictLongestStuck()) {
                return false;
            }
        }
        bytes += delivery.size();
        unfinished.add(delivery);
        destinations.computeIfAbsent(topic, unused -> new Destination()).add(delivery);
        return true;
    }

    /** Does what can be done now, and says how soon there may be more. */
    Duration sendReady() {
        for (Runnable callback = callbacks.poll(); callback != null; callback = callbacks.poll()) {
            callback.run();
        }
        destinations.values().removeIf(Destination::isForgettable);
        destinations.forEach(this::advance);

        // The producer's own metadata request could auto-create a deleted topic, and describing it cannot.
        List<String> unsure = destinations.entrySet().stream()
                .filter(entry -> entry.getValue().needsDescription())
                .map(Map.Entry::getKey)
                .toList();
        if (!unsure.isEmpty()) {
            admin.describeTopics(unsure, new DescribeTopicsOptions().timeoutMs(5_000))
                    .topicNameValues()
                    .forEach((topic, answer) ->
                            requireNonNull(destinations.get(topic)).describing(answer));
        }
        if (destinations.values().stream()
                .anyMatch(destination -> !destination.queue.isEmpty() && !destination.isStuck())) {
            return BUSY;
        }
        return bytes > 0 ? STUCK : IDLE;
    }

    /** Whether everything has been delivered that can be. */
    boolean isSettled() {
        return destinations.values().stream().allMatch(destination -> destination.isEmpty() || destination.isStuck());
    }

    /** What it has accepted and not ended, in no order. */
    Set<Delivery> unfinished() {
        return unfinished;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }

    private void advance(String topic, Destination destination) {
        destination.collectDescription();
        while (!destination.queue.isEmpty()
                && destination.queue.element().deadline().hasPassed()) {
            end(destination.queue.remove(), ResponseStats.Outcome.EXPIRED);
        }
        if (!destination.maySend() || !producerKnows(topic)) {
            return;
        }
        while (destination.maySend()) {
            Delivery delivery = destination.queue.remove();
            if (destination.has(delivery.entry().partition())) {
                send(destination, delivery);
            } else {
                end(delivery, ResponseStats.Outcome.ILLEGAL_ADDRESS);
            }
        }
    }

    private boolean producerKnows(String topic) {
        try {
            return !producer.partitionsFor(topic).isEmpty();
        } catch (ApiException notYet) {
            return false;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void send(Destination destination, Delivery delivery) {
        destination.sent(delivery);
        producer.send(
                delivery.toRecord(),
                (written, failure) -> callbacks.add(() -> returned(destination, delivery, failure)));
    }

    private void returned(Destination destination, Delivery delivery, @Nullable Exception failure) {
        destination.returned(delivery, failure == null);
        if (failure instanceof RetriableException) {
            retry(destination, delivery, delivery);
        } else if (failure instanceof RecordTooLargeException
                && delivery.entry().value() != null) {
            retry(destination, delivery, delivery.tooLarge());
        } else {
            end(delivery, failure == null ? ResponseStats.Outcome.DELIVERED : ResponseStats.Outcome.UNDELIVERABLE);
        }
    }

    private void retry(Destination destination, Delivery failed, Delivery next) {
        if (destination.equals(destinations.get(failed.entry().topic()))) {
            bytes += next.size() - failed.size();
            unfinished.remove(failed);
            unfinished.add(next);
            destination.queue.addFirst(next);
        } else {
            end(failed, ResponseStats.Outcome.EVICTED);
        }
    }

    private boolean evictLongestStuck() {
        Optional<Map.Entry<String, Destination>> worst = destinations.entrySet().stream()
                .filter(entry -> entry.getValue().isStuck())
                .max(Comparator.comparingInt(entry -> entry.getValue().queue.size()));
        worst.ifPresent(entry -> {
            entry.getValue().queue.forEach(delivery -> end(delivery, ResponseStats.Outcome.EVICTED));
            destinations.remove(entry.getKey());
        });
        return worst.isPresent();
    }

    private void end(Delivery delivery, ResponseStats.Outcome outcome) {
        bytes -= delivery.size();
        unfinished.remove(delivery);
        delivery.end().accept(outcome);
    }
}
