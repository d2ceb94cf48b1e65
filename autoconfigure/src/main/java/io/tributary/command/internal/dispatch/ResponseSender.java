package io.tributary.command.internal.dispatch;

import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.server.Parcel;
import io.tributary.command.internal.server.Responding;
import io.tributary.command.internal.server.ResponseQueue;
import io.tributary.internal.SparingLog;
import io.tributary.internal.Text;
import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Takes parcels from the queue, and gives their responses to a producer. Only one thread at a time runs it. */
final class ResponseSender {

    private static final Duration FULL = Duration.ofMillis(1);

    private final String outbox;
    private final ResponseQueue queue;
    private final ResponseProperties properties;
    private final ResponseStats stats;
    private final SparingLog refusals = new SparingLog(ResponseSender.class);
    private final Deque<Delivery> backlog = new ArrayDeque<>();

    private volatile boolean producerIsSettled = true;

    ResponseSender(String outbox, Responding responding) {
        this.outbox = outbox;
        this.queue = responding.queue();
        this.properties = responding.properties();
        this.stats = responding.stats();
    }

    /** Sends until it is told to stop, and has settled or reached that deadline. If it throws, the next run goes on with what was under way. */
    void run(ResponseProducer producer, CompletableFuture<Deadline> stop) {
        try (producer) {
            queue.setServed(true);
            Duration wait = Duration.ZERO;
            while (!stop.isDone() || !(isSettled() || stop.join().hasPassed())) {
                boolean isFull = !feed(producer, wait);
                wait = producer.sendReady();
                producerIsSettled = !isFull && producer.isSettled();
                if (isFull) {
                    LockSupport.parkNanos(FULL.toNanos());
                    wait = Duration.ZERO;
                }
            }
        } finally {
            queue.setServed(false);
            backlog.addAll(producer.unfinished());
        }
    }

    /** Whether everything has been delivered that can be. Any thread may ask. */
    boolean isSettled() {
        return queue.isEmpty() && producerIsSettled;
    }

    /** Unpacks the parcels that wait, up to a first response that the producer has no room for. False if there is one. */
    private boolean feed(ResponseProducer producer, Duration wait) {
        for (Duration patience = wait; offerBacklog(producer); patience = Duration.ZERO) {
            Parcel parcel = queue.poll(patience);
            if (parcel == null) {
                return true;
            }
            producerIsSettled = false;
            parcel.items().forEach(item -> unpack(item, parcel));
            parcel.release();
        }
        return false;
    }

    private boolean offerBacklog(ResponseProducer producer) {
        while (!backlog.isEmpty() && producer.offer(backlog.element())) {
            backlog.remove();
        }
        return backlog.isEmpty();
    }

    private void unpack(Parcel.Item item, Parcel parcel) {
        OutboxEntry entry;
        try {
            entry = OutboxEntry.fromBytes(item.entry());
        } catch (RuntimeException notAResponse) {
            end(parcel, "an unreadable address", ResponseStats.Outcome.UNDELIVERABLE);
            return;
        }
        String topic = entry.topic();
        if (properties.allows(topic) && !topic.equals(outbox)) {
            backlog.add(new Delivery(
                    entry,
                    item.headers(),
                    Deadline.after(properties.deliveryTimeout()),
                    outcome -> end(parcel, topic, outcome)));
        } else {
            end(parcel, topic, ResponseStats.Outcome.NOT_ALLOWED);
        }
    }

    private void end(Parcel parcel, String topic, ResponseStats.Outcome outcome) {
        stats.outcomes().add(outcome);
        parcel.endOne();
        if (outcome != ResponseStats.Outcome.DELIVERED) {
            refusals.warn(
                    outcome,
                    () -> "A response for '" + Text.line(topic) + "' was not delivered: " + Text.dashed(outcome.name())
                            + ". Allowed topics are " + properties.allowedTopics());
        }
    }
}
