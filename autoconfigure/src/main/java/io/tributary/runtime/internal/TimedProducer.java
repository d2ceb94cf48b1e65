package io.tributary.runtime.internal;

import io.tributary.kafka.internal.ForwardingHandler;
import java.lang.reflect.Method;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/** Notes how long a stream thread waits for its commits. A slow broker would else pass for slow records, and get more commits. */
final class TimedProducer extends ForwardingHandler<Producer<byte[], byte[]>> {
    private final StreamThreads threads;

    TimedProducer(Producer<byte[], byte[]> producer, StreamThreads threads) {
        super(producer, Producer.class);
        this.threads = threads;
    }

    @Override
    protected @Nullable Object handle(Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "flush", "sendOffsetsToTransaction", "commitTransaction" -> {
                long began = System.nanoTime();
                try {
                    yield forward(method, arguments);
                } finally {
                    threads.current().pace().excuse(System.nanoTime() - began);
                }
            }
            default -> forward(method, arguments);
        };
    }
}
