package io.tributary.kafka.internal;

import io.tributary.internal.MemoryBudget;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.KafkaClientSupplier;

/** Streams' clients, with a main consumer that keeps to its thread's pace and a producer that tells of its commits. */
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
        return new PacedProducer(
                        super.getProducer(config), pacer, config.containsKey(ProducerConfig.TRANSACTIONAL_ID_CONFIG))
                .proxy();
    }
}
