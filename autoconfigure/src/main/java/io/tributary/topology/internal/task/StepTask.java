package io.tributary.topology.internal.task;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.DeadLetterFactory;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.hook.internal.TaskBeans;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.topology.internal.plan.RetrySettings;
import java.time.Duration;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.springframework.core.retry.RetryTemplate;

/** One step in one stream task: its beans, its calls into user code, and the ways in which a record can end. */
public final class StepTask {

    private final ProcessorDefinition definition;
    private final ProcessorContext<byte[], Object> context;
    private final TaskBeans beans;
    private final StepTracing tracing;
    private final DeadLetterFactory deadLetters;
    private final PunctuationBudget budget;
    private final boolean hasExceptionHandler;
    private final StepStats stats;
    private final @Nullable RetryTemplate retry;

    StepTask(
            ProcessorDefinition definition,
            ProcessorContext<byte[], Object> context,
            TaskBeans beans,
            StepTracing tracing,
            DeadLetterFactory deadLetters,
            PunctuationBudget budget,
            boolean hasExceptionHandler) {
        this.definition = definition;
        this.context = context;
        this.beans = beans;
        this.tracing = tracing;
        this.deadLetters = deadLetters;
        this.budget = budget;
        this.hasExceptionHandler = hasExceptionHandler;
        this.stats = definition.stats();
        RetrySettings settings = definition.spec().settings().retry();
        this.retry = settings.maxRetries() > 0 ? settings.template() : null;
        onClose(budget.join());
    }

    /** The step's own bean. Ask once for each task, as each answer for a prototype is a new instance. */
    public Object bean() {
        return bean(definition.spec().name());
    }

    public Object bean(String name) {
        return beans.get(name);
    }

    public ProcessorContext<byte[], Object> context() {
        return context;
    }

    public StepStats stats() {
        return stats;
    }

    /** Runs when the task closes, before its beans are cleaned up, even if Kafka fails to close it. */
    public void onClose(Runnable action) {
        beans.onClose(action);
    }

    /** The record with the key and value that the step declares. */
    public StepRecord decode(StepRecord record) {
        return RecordFailure.guard(
                DeadLetterReason.UNREADABLE_RECORD, () -> definition.codecs().decode(record));
    }

    /** The key alone, for a step that reads values in a way of its own. Null if the step declares no key type. */
    public @Nullable Object decodeKey(StepRecord record) {
        return RecordFailure.guard(
                DeadLetterReason.UNREADABLE_RECORD, () -> definition.codecs().decodeKey(record));
    }

    /** Runs the user's code for a record: timed, in the record's trace, and with the step's retries. */
    public <T extends @Nullable Object> T call(StepRecord record, Supplier<T> code) {
        long start = System.nanoTime();
        try {
            return attempt(tracing.around(record.headers(), code));
        } finally {
            stats.calls().increment();
            stats.callNanos().add(System.nanoTime() - start);
        }
    }

    /** As {@link #call}, but neither timed nor traced. */
    public <T extends @Nullable Object> T attempt(Supplier<T> code) {
        RetryTemplate template = retry;
        return RecordFailure.guard(DeadLetterReason.STEP_FAILED, template == null ? code : () -> template.invoke(code));
    }

    /** Passes a result to the output topic and the following steps, or to none of them if it cannot be written. */
    public void emit(StepRecord result) {
        Sink sink = definition.results();
        if (sink != null) {
            send(
                    sink,
                    RecordFailure.guard(
                            DeadLetterReason.UNWRITABLE_OUTPUT,
                            () -> definition.codecs().encode(result, sink)));
        }
        stats.events().add(StepStats.Event.OUT);
        for (String follower : definition.followers()) {
            context.forward(
                    new Record<>(result.source().key(), result, result.timestamp(), result.headers()), follower);
        }
    }

    public void send(Sink sink, Record<byte[], Object> record) {
        context.forward(record, sink.node());
    }

    public void drop(DropReason reason) {
        stats.drops().add(reason);
    }

    public void deadLetter(SourceRecord source, RecordFailure failure) {
        Record<byte[], Object> letter =
                deadLetters.create(definition.spec().name(), source, failure, context.currentSystemTimeMs());
        stats.deadLetters().add(failure.reason());
        context.forward(letter, requireNonNull(definition.deadLetters()));
    }

    /** Repeats on the wall clock, on the task's thread. */
    public Cancellable schedule(Duration interval, LongConsumer action) {
        return context.schedule(interval, PunctuationType.WALL_CLOCK_TIME, now -> {
            try {
                beans.enter();
                action.accept(now);
            } catch (RuntimeException ex) {
                throw fatal(ex);
            } finally {
                beans.leave();
            }
        });
    }

    /** When a scheduled action that starts now must pause, and leave the rest to its next run. */
    public Deadline timeSlice() {
        return budget.share();
    }

    void accept(Record<byte[], Object> input, StepLogic logic) {
        StepRecord record = input.value() instanceof StepRecord fromStep ? fromStep : fromTopic(input);
        try {
            beans.enter();
            process(record, logic);
        } catch (RuntimeException ex) {
            throw fatal(ex);
        } finally {
            beans.leave();
        }
    }

    void close() {
        beans.close();
    }

    private void process(StepRecord record, StepLogic logic) {
        if (definition.deadLetters() != null) { // a record counts once, in its step's first processor
            stats.events().add(StepStats.Event.IN);
        }
        try {
            logic.process(record);
        } catch (RecordFailure failure) {
            // This is this step's own failure: a step that it forwards to has caught its own in this same method.
            deadLetter(record.source(), failure);
            logic.failed(record, failure);
        }
    }

    /** A Kafka exception, which also wraps whatever a later processor threw, is left for Kafka to handle. */
    private RuntimeException fatal(RuntimeException failure) {
        if (!(failure instanceof KafkaException) && hasExceptionHandler) {
            throw new FatalStepError(failure);
        }
        return failure;
    }

    private StepRecord fromTopic(Record<byte[], Object> record) {
        RecordMetadata metadata = context.recordMetadata().orElseThrow();
        SourceRecord source = new SourceRecord(
                metadata.topic(),
                metadata.partition(),
                metadata.offset(),
                record.timestamp(),
                record.key(),
                (byte[]) record.value(),
                record.headers());
        return new StepRecord(source, null, null, record.timestamp(), record.headers());
    }
}
