package io.tributary.kafka.internal;

import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/**
 * Tells a {@link Pacer} how long commits take, and how transactions end.
 *
 * <p>Before a commit, Streams has each task in turn empty its caches and wait for the broker. In a transaction nothing depends on
 * those waits, so one at the end serves all tasks. A send that fails in it fails the transaction.
 */
final class PacedProducer extends ForwardingHandler<Producer<byte[], byte[]>> {

    private final Supplier<Pacer> pacer;
    private final boolean isTransactional;

    PacedProducer(Producer<byte[], byte[]> producer, Supplier<Pacer> pacer, boolean isTransactional) {
        super(producer, Producer.class);
        this.pacer = pacer;
        this.isTransactional = isTransactional;
    }

    @Override
    protected @Nullable Object handle(Method method, Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "flush" -> {
                if (!isTransactional) {
                    flush();
                }
            }
            case "beginTransaction" -> {
                pacer.get().transactionEnded(false); // unless the one before has said otherwise
                target().beginTransaction();
            }
            case "sendOffsetsToTransaction" -> {
                flush();
                forwardTimed(method, arguments, pacer.get()::committed);
            }
            case "commitTransaction" -> {
                forwardTimed(method, arguments, pacer.get()::committed);
                pacer.get().transactionEnded(true);
            }
            default -> {
                return forward(method, arguments);
            }
        }
        return null;
    }

    private void flush() {
        long began = System.nanoTime();
        target().flush();
        pacer.get().committed(System.nanoTime() - began);
    }
}
