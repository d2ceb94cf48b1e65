package io.tributary.operations.internal;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.tributary.command.internal.client.PendingCalls;

/** The client's meters, beside the timer that its observations give. */
public record ClientMeters(PendingCalls calls) implements MeterBinder {

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("tributary.commands.in.flight", calls, PendingCalls::inFlight)
                .register(registry);
        FunctionCounter.builder("tributary.commands.unmatched.responses", calls, all -> (double) all.unmatched())
                .register(registry);
    }
}
