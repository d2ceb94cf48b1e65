package io.tributary.runtime.internal;

import io.tributary.internal.lifecycle.Deadline;
import io.tributary.kafka.internal.ForwardingHandler;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Stands between Streams and its main consumer. It gives Streams no more records than it can soon be done with, and none of
 * a partition whose steps are full. To Streams, the records that are kept back have not been fetched yet.
 */
final class PacedConsumer extends ForwardingHandler<Consumer<byte[], byte[]>> {

    /** Asking the consumer at every turn would cost quick steps time. */
    private static final Duration BETWEEN_FETCHES = Duration.ofMillis(5);

    private final Consumer<byte[], byte[]> consumer;
    private final StreamThreads threads;

    private final FetchedRecords fetched = new FetchedRecords();
    private final Set<TopicPartition> pausedHere = new HashSet<>();
    private Deadline nextFetch = Deadline.after(Duration.ZERO);

    PacedConsumer(Consumer<byte[], byte[]> consumer, StreamThreads threads) {
        super(consumer, Consumer.class);
        this.consumer = consumer;
        this.threads = threads;
    }

    @Override
    protected @Nullable Object handle(Method method, Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "poll" -> {
                return poll((Duration) arguments[0]);
            }
            case "position" -> {
                if (fetched.count((TopicPartition) arguments[0]) > 0) {
                    return fetched.firstOffset((TopicPartition) arguments[0]);
                }
            }
            case "currentLag" -> {
                OptionalLong lag = consumer.currentLag((TopicPartition) arguments[0]);
                return lag.isEmpty()
                        ? lag
                        : OptionalLong.of(lag.getAsLong() + fetched.count((TopicPartition) arguments[0]));
            }
            case "subscribe" -> {
                if (arguments.length == 2) {
                    arguments[1] = new Discarding((ConsumerRebalanceListener) arguments[1]);
                }
            }
            case "unsubscribe" -> {
                fetched.discardAll();
                threads.current().forgetCommit();
            }
            case "commitSync" -> {
                long began = System.nanoTime();
                try {
                    return forward(method, arguments);
                } finally {
                    threads.current().pace().excuse(System.nanoTime() - began);
                }
            }
            case "seek" -> fetched.discard(List.of(arguments[0]));
            case "seekToBeginning", "seekToEnd" ->
                fetched.discard(
                        ((Collection<?>) arguments[0]).isEmpty()
                                ? consumer.assignment()
                                : (Collection<?>) arguments[0]);
            case "pause" ->
                ((Collection<?>) arguments[0]).forEach(pausedHere::remove); // from a rebalance within a poll
            default -> {}
        }
        return forward(method, arguments);
    }

    private ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        ThreadState thread = threads.current();
        Pace pace = thread.pace();
        pace.end();
        thread.polling(true);
        try {
            // Streams looks for requests to commit after each poll, also after an empty one.
            return pace.begin(
                    thread.requestCommit(() -> due(thread).isEmpty())
                            ? ConsumerRecords.empty()
                            : next(thread, timeout));
        } finally {
            thread.polling(false);
        }
    }

    private ConsumerRecords<byte[], byte[]> next(ThreadState thread, Duration timeout) {
        List<TopicPartition> due = due(thread);
        if (due.isEmpty() || nextFetch.hasPassed()) {
            ConsumerRecords<byte[], byte[]> records = fetch(due.isEmpty() ? thread.patience(timeout) : Duration.ZERO);
            if (fetched.isEmpty() && mayPassWhole(records, thread)) {
                return records;
            }
            fetched.add(records);
            due = due(thread);
        }
        Pace pace = thread.pace();
        boolean alone = !due.isEmpty() && pace.isSlow(due.get(0));
        return fetched.take(
                alone
                        ? due.subList(0, 1)
                        : due.stream().filter(one -> !pace.isSlow(one)).toList(),
                pace);
    }

    private List<TopicPartition> due(ThreadState thread) {
        if (fetched.isEmpty()) {
            return List.of();
        }
        Set<TopicPartition> pausedByStreams = consumer.paused();
        return fetched.inTurn(partition -> thread.takes(partition) && !pausedByStreams.contains(partition));
    }

    private boolean mayPassWhole(ConsumerRecords<byte[], byte[]> records, ThreadState thread) {
        for (TopicPartition partition : records.partitions()) {
            if (!thread.takes(partition)
                    || thread.pace().isSlow(partition)
                    || records.records(partition).size() > thread.pace().limit(partition)) {
                return false;
            }
        }
        return true;
    }

    /** Partitions are paused only during the poll, so that Streams' own pausing and resuming stay as they are. */
    private ConsumerRecords<byte[], byte[]> fetch(Duration timeout) {
        if (!fetched.isEmpty()) {
            pausedHere.addAll(fetched.inTurn(fetched::hasEnough));
            pausedHere.removeAll(consumer.paused());
            consumer.pause(pausedHere);
        }
        try {
            return consumer.poll(timeout);
        } finally {
            nextFetch = Deadline.after(BETWEEN_FETCHES);
            if (!pausedHere.isEmpty()) {
                pausedHere.retainAll(consumer.assignment());
                consumer.resume(pausedHere);
                pausedHere.clear();
            }
        }
    }

    private final class Discarding implements ConsumerRebalanceListener {
        private final ConsumerRebalanceListener streams;

        Discarding(ConsumerRebalanceListener streams) {
            this.streams = streams;
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            threads.current().forgetCommit();
            streams.onPartitionsAssigned(partitions);
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            try {
                streams.onPartitionsRevoked(partitions);
            } finally {
                fetched.discard(partitions);
            }
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            try {
                streams.onPartitionsLost(partitions);
            } finally {
                fetched.discard(partitions);
            }
        }
    }
}
