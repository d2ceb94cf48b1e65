package io.tributary.kafka.internal;

import io.tributary.internal.Types;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Keeps Kafka's global thread from reading the tables' topics a second time. Hand-written global tables are read as ever. */
public final class IdleGlobalConsumer extends ForwardingHandler<Consumer<byte[], byte[]>> {

    private static final Duration IDLE_POLL = Duration.ofMillis(100);

    private final Set<String> topics;

    public IdleGlobalConsumer(Consumer<byte[], byte[]> consumer, Set<String> topics) {
        super(consumer, Consumer.class);
        this.topics = topics;
    }

    @Override
    protected @Nullable Object handle(Method method, Object[] arguments) throws Throwable {
        if (method.getName().equals("poll")
                && ours().size() == target().assignment().size()) {
            return target().poll(IDLE_POLL);
        }
        Object result = forward(method, arguments);
        if (method.getName().equals("assign")) {
            target().pause(ours());
        }
        if (method.getName().equals("endOffsets")) {
            Map<TopicPartition, Long> ends = new HashMap<>(Types.<Map<TopicPartition, Long>>checked(result));
            ends.replaceAll((partition, end) -> topics.contains(partition.topic()) ? 0 : end);
            return ends;
        }
        return result;
    }

    private List<TopicPartition> ours() {
        return target().assignment().stream()
                .filter(partition -> topics.contains(partition.topic()))
                .toList();
    }
}
