package io.tributary.runtime.internal;

import io.tributary.internal.lifecycle.Deadline;
import io.tributary.kafka.internal.ForwardingClients;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.streams.KafkaClientSupplier;

/** The threads that steps run on. */
public final class StreamThreads {

    private static final Duration LOOK_AGAIN = Duration.ofMillis(10);

    private final Map<Thread, ThreadState> threads = new ConcurrentHashMap<>();
    private volatile boolean draining;

    /** By how much a test has moved Kafka's clock only to have punctuators run; -1 outside such a test. */
    private volatile long nudged = -1;

    public ThreadState current() {
        return threads.computeIfAbsent(
                Thread.currentThread(), thread -> new ThreadState(thread, () -> draining, () -> nudged));
    }

    public Collection<ThreadState> alive() {
        threads.keySet().removeIf(thread -> !thread.isAlive());
        return threads.values();
    }

    /** Has every thread take no more records, and waits until the calls that have begun have ended and been collected. */
    public void drain(Deadline deadline) {
        draining = true;
        while (!deadline.hasPassed() && !Thread.currentThread().isInterrupted() && hasCallsInFlight()) {
            LockSupport.parkNanos(LOOK_AGAIN.toNanos());
        }
    }

    public boolean hasCallsInFlight() {
        return threads.values().stream().anyMatch(ThreadState::hasCallsInFlight);
    }

    /** For a test that drives the clock. Steps then never sleep, and do not count these milliseconds as time. */
    public void simulate(long nudgedMillis) {
        nudged = nudgedMillis;
    }

    public void resume() {
        draining = false;
    }

    /** The same clients, but for a main consumer that keeps to its thread's pace. */
    public KafkaClientSupplier pacing(KafkaClientSupplier clients) {
        return new ForwardingClients(clients) {
            @Override
            public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
                return new PacedConsumer(super.getConsumer(config), StreamThreads.this).proxy();
            }

            @Override
            public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
                return new TimedProducer(super.getProducer(config), StreamThreads.this).proxy();
            }
        };
    }
}
