package io.tributary.runtime.internal;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.tributary.internal.HeaderSets;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Runs a step's code in the trace that its record belongs to. A record without one costs two header lookups. */
record StepTracing(String step, ObservationRegistry registry) {

    @Nullable
    Object call(Outcome.Call call, Object bean) {
        Headers headers = call.record().headers();
        if (registry.isNoop() || (headers.lastHeader("traceparent") == null && headers.lastHeader("b3") == null)) {
            return call.code().apply(bean);
        }
        return Observation.createNotStarted("tributary.traced", () -> context(headers), registry)
                .contextualName(step)
                .lowCardinalityKeyValue("step", step)
                .observe(() -> call.code().apply(bean));
    }

    private static ReceiverContext<Headers> context(Headers headers) {
        ReceiverContext<Headers> context = new ReceiverContext<>((carrier, name) -> HeaderSets.text(headers, name));
        context.setCarrier(headers);
        return context;
    }
}
