package io.tributary.test.internal;

import io.tributary.plan.internal.CallPolicy;
import io.tributary.runtime.internal.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** Kafka's clock must move for a punctuator to run. This one leaves out those nudges, so that only a test moves it. */
final class ScenarioClock implements Clock {

    private static final Duration NUDGE = Duration.ofMillis(1);

    private final AtomicLong nudges = new AtomicLong();

    /** Returns by how much Kafka's clock must now be moved. */
    Duration nudge() {
        nudges.incrementAndGet();
        return NUDGE;
    }

    void reset() {
        nudges.set(0);
    }

    @Override
    public long now(ProcessingContext context) {
        return context.currentSystemTimeMs() - nudges.get() * NUDGE.toMillis();
    }

    @Override
    public Duration tick() {
        return NUDGE;
    }

    @Override
    public long retryPause(long millis) {
        return 0;
    }

    @Override
    public Duration idleTick() {
        return NUDGE;
    }

    /** A test need not know of the default. */
    @Override
    public long linger(long millis) {
        return millis > CallPolicy.LINGER.toMillis() ? millis : 0;
    }
}
