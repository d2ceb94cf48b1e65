package io.tributary.runtime.internal;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.tributary.internal.HeaderSets;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Runs a step's code in the trace that its record belongs to. A record without one costs two header lookups. */
record StepTracing(String step, ObservationRegistry registry) {

    <T extends @Nullable Object> Supplier<T> around(Headers headers, Supplier<T> code) {
        if (registry.isNoop() || (headers.lastHeader("traceparent") == null && headers.lastHeader("b3") == null)) {
            return code;
        }
        return () -> Observation.createNotStarted("tributary.traced", () -> context(headers), registry)
                .contextualName(step)
                .lowCardinalityKeyValue("step", step)
                .observe(code);
    }

    private static ReceiverContext<Headers> context(Headers headers) {
        ReceiverContext<Headers> context = new ReceiverContext<>((carrier, name) -> HeaderSets.text(headers, name));
        context.setCarrier(headers);
        return context;
    }
}
