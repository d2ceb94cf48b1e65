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
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;

/** Opens a {@link StepTask} for each processor of each stream task. */
public final class StepTaskFactory {

    private final Hooks hooks;
    private final DeadLetterFactory deadLetters;
    private final Supplier<ObservationRegistry> observations;

    private final StreamThreads threads;
    private final Supplier<OutageClassifier> classifier;

    public StepTaskFactory(
            Hooks hooks,
            DeadLetterFactory deadLetters,
            Supplier<ObservationRegistry> observations,
            Supplier<OutageClassifier> classifier,
            StreamThreads threads) {
        this.classifier = classifier;
        this.threads = threads;
        this.hooks = hooks;
        this.deadLetters = deadLetters;
        this.observations = observations;
    }

    /** Creates the step's beans, so that a fault in one fails startup and not a stream thread. */
    public void createBeans(StepSpec step) {
        step.beans().forEach(hooks::expect);
    }

    public ProcessorSupplier<byte[], Object, byte[], Object> processor(
            ProcessorDefinition definition,
            Function<StepTask, StepLogic> logic,
            Set<StoreBuilder<?>> stores,
            ConfiguredStreams streams) {

        StepTracing tracing = new StepTracing(definition.spec().name(), observations.get());
        StepFailures failures =
                new StepFailures(definition.spec(), classifier.get(), deadLetters, streams.longestRecord());
        Function<ProcessorContext<byte[], Object>, StepTask> open = context -> new StepTask(
                definition,
                context,
                hooks.open(definition.name(), context.taskId()),
                tracing,
                failures,
                threads.current(),
                streams.hasProcessingExceptionHandler());
        return new ProcessorSupplier<>() {
            @Override
            public Processor<byte[], Object, byte[], Object> get() {
                return new StepProcessor(open, logic, hooks);
            }

            @Override
            public Set<StoreBuilder<?>> stores() {
                return stores;
            }
        };
    }
}
