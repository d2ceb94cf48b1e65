package io.tributary.command.internal.dispatch;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.jspecify.annotations.Nullable;

/** The responses for one topic, and what is known of it. */
final class Destination {

    /** How long a topic that was seen is written to without describing it again. */
    private static final Duration TRUST = Duration.ofSeconds(3);

    private static final Duration DESCRIBE_INTERVAL = Duration.ofSeconds(1);
    private static final Duration STALL = Duration.ofSeconds(1);
    private static final int MAX_BYTES_IN_FLIGHT = 1_048_576;

    final Deque<Delivery> queue = new ArrayDeque<>();
    private int bytesInFlight;
    private int partitions;
    private boolean missing;
    private @Nullable KafkaFuture<TopicDescription> description;
    private Deadline nextDescribe = Deadline.after(Duration.ZERO);
    private Deadline trusted = Deadline.after(Duration.ZERO);
    private Deadline progressDue = Deadline.after(STALL);

    void add(Delivery delivery) {
        if (isEmpty()) {
            progressDue = Deadline.after(STALL);
        }
        queue.add(delivery);
    }

    boolean isEmpty() {
        return queue.isEmpty() && bytesInFlight == 0;
    }

    boolean isForgettable() {
        return isEmpty() && trusted.hasPassed();
    }

    boolean isStuck() {
        return !isEmpty() && (missing || progressDue.hasPassed());
    }

    boolean needsDescription() {
        return !queue.isEmpty() && description == null && nextDescribe.hasPassed();
    }

    void describing(KafkaFuture<TopicDescription> answer) {
        description = answer;
        nextDescribe = Deadline.after(DESCRIBE_INTERVAL);
    }

    void collectDescription() {
        if (description != null && description.isDone()) {
            missing = description.isCompletedExceptionally();
            // Counted from the question, since the answer may have lain here for a while.
            trusted =
                    new Deadline(nextDescribe.nanos() - DESCRIBE_INTERVAL.toNanos() + (missing ? 0 : TRUST.toNanos()));
            partitions = missing
                    ? 0
                    : description
                            .toCompletionStage()
                            .toCompletableFuture()
                            .join()
                            .partitions()
                            .size();
            description = null;
        }
    }

    boolean maySend() {
        return !queue.isEmpty() && bytesInFlight < MAX_BYTES_IN_FLIGHT && !trusted.hasPassed();
    }

    boolean has(int partition) {
        return partition < partitions;
    }

    void sent(Delivery delivery) {
        bytesInFlight += delivery.size();
    }

    void returned(Delivery delivery, boolean accepted) {
        bytesInFlight -= delivery.size();
        if (accepted) {
            progressDue = Deadline.after(STALL);
        } else {
            trusted = Deadline.after(Duration.ZERO);
        }
    }
}
