package io.tributary.runtime.internal;

import io.micrometer.observation.ObservationRegistry;
import io.tributary.deadletter.internal.DeadLetterFactory;
import io.tributary.failure.OutageClassifier;
import io.tributary.hook.internal.Hooks;
import io.tributary.plan.internal.StepSpec;
import io.tributary.plan.internal.config.ConfiguredStreams;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;

/** Makes the processors of steps. */
public record StepRuntime(
        Hooks hooks,
        DeadLetterFactory deadLetters,
        Supplier<ObservationRegistry> observations,
        Supplier<OutageClassifier> classifier,
        StepThreads threads,
        ReplayRoutes replays) {

    /** Creates the step's beans, so that a fault in one fails startup and not a stream thread. */
    public void createBeans(StepSpec step) {
        step.beans().forEach(hooks::expect);
    }

    public ProcessorSupplier<byte[], Object, byte[], Object> processor(
            ProcessorDefinition definition,
            Function<StepTask, StepLogic> logic,
            Set<StoreBuilder<?>> stores,
            ConfiguredStreams streams) {
        StepSpec spec = definition.step().spec();
        StepTracing tracing = new StepTracing(spec.name(), observations.get());
        StepFailures failures = new StepFailures(
                spec,
                classifier.get(),
                deadLetters,
                definition.isMain() ? new OverlongRecords(streams.longestRecord()) : null,
                streams.hasProcessingExceptionHandler());
        return new ProcessorSupplier<>() {
            @Override
            public Processor<byte[], Object, byte[], Object> get() {
                return new StepProcessor(
                        definition,
                        context -> new StepTask(definition, context, StepRuntime.this, tracing, failures),
                        logic,
                        hooks);
            }

            @Override
            public Set<StoreBuilder<?>> stores() {
                return stores;
            }
        };
    }
}
