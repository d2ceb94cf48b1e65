package io.tributary.kafka.internal;

import io.tributary.internal.MemoryBudget;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.jspecify.annotations.Nullable;

/** Streams' clients, with a main consumer that keeps to its thread's pace and a producer that tells how long commits take. */
public final class PacedClients extends ForwardingClients {

    private final Supplier<Pacer> pacer;
    private final MemoryBudget memory;

    /** @param pacer gives that of the calling thread */
    public PacedClients(KafkaClientSupplier clients, Supplier<Pacer> pacer, MemoryBudget memory) {
        super(clients);
        this.pacer = pacer;
        this.memory = memory;
    }

    @Override
    public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
        return new PacedConsumer(super.getConsumer(config), pacer, memory).proxy();
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        return new ForwardingHandler<Producer<byte[], byte[]>>(super.getProducer(config), Producer.class) {
            @Override
            protected @Nullable Object handle(Method method, Object[] arguments) throws Throwable {
                return switch (method.getName()) {
                    case "flush", "sendOffsetsToTransaction", "commitTransaction" ->
                        forwardTimed(method, arguments, pacer.get()::committed);
                    default -> forward(method, arguments);
                };
            }
        }.proxy();
    }
}
