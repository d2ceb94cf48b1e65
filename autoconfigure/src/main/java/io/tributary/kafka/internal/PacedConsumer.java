package io.tributary.kafka.internal;

import io.tributary.internal.MemoryBudget;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Lets a {@link Pacer} stand between Streams and its main consumer. To Streams, records that are kept back have not been fetched yet. */
final class PacedConsumer extends ForwardingHandler<Consumer<byte[], byte[]>> {

    private final Supplier<Pacer> pacer;
    private final FetchedRecords fetched;

    PacedConsumer(Consumer<byte[], byte[]> consumer, Supplier<Pacer> pacer, MemoryBudget memory) {
        super(consumer, Consumer.class);
        this.pacer = pacer;
        this.fetched = new FetchedRecords(consumer, memory);
    }

    @Override
    protected @Nullable Object handle(Method method, Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "poll" -> {
                return pacer.get().poll(fetched, (Duration) arguments[0]);
            }
            case "position" -> {
                if (fetched.count((TopicPartition) arguments[0]) > 0) {
                    return fetched.firstOffset((TopicPartition) arguments[0]);
                }
            }
            case "currentLag" -> {
                OptionalLong lag = target().currentLag((TopicPartition) arguments[0]);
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
                pacer.get().reassigned();
            }
            case "close" -> fetched.discardAll();
            case "commitSync" -> {
                return forwardTimed(method, arguments, pacer.get()::committed);
            }
            case "seek" -> fetched.discard(List.of(arguments[0]));
            case "seekToBeginning", "seekToEnd" ->
                fetched.discard(
                        ((Collection<?>) arguments[0]).isEmpty()
                                ? target().assignment()
                                : (Collection<?>) arguments[0]);
            case "pause" ->
                ((Collection<?>) arguments[0]).forEach(fetched.pausedHere::remove); // from a rebalance within a poll
            default -> {}
        }
        return forward(method, arguments);
    }

    private final class Discarding implements ConsumerRebalanceListener {
        private final ConsumerRebalanceListener streams;

        Discarding(ConsumerRebalanceListener streams) {
            this.streams = streams;
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            pacer.get().reassigned();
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
