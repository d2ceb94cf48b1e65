package io.tributary.runtime.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.Replay;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.hook.internal.TaskBeans;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import java.util.Optional;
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
    private final StepFailures failures;
    private final ThreadState thread;
    private final boolean hasExceptionHandler;
    private final StepStats stats;
    private final @Nullable RetryTemplate retry;
    private long successes;

    StepTask(
            ProcessorDefinition definition,
            ProcessorContext<byte[], Object> context,
            TaskBeans beans,
            StepTracing tracing,
            StepFailures failures,
            ThreadState thread,
            boolean hasExceptionHandler) {
        this.definition = definition;
        this.context = context;
        this.beans = beans;
        this.tracing = tracing;
        this.failures = failures;
        this.thread = thread;
        this.hasExceptionHandler = hasExceptionHandler;
        this.stats = definition.stats();
        this.retry = failures.retries(thread.isSimulated());
        onClose(thread.join());
    }

    /** The step's own bean. Ask once for each task, as each answer for a prototype is a new instance. */
    public Object bean() {
        return bean(definition.spec().name());
    }

    public Object bean(String name) {
        return beans.get(name);
    }

    public TaskBeans beans() {
        return beans;
    }

    public StepSpec spec() {
        return definition.spec();
    }

    public StepFailures failures() {
        return failures;
    }

    public ThreadState thread() {
        return thread;
    }

    /** Grows whenever the step's code has returned or a record has passed, which shows that its dependencies are up. */
    public long successes() {
        return successes;
    }

    public ProcessorContext<byte[], Object> context() {
        return context;
    }

    public long now() {
        return thread.timeAt(context.currentSystemTimeMs());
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

    public @Nullable Object keyForMapper(StepRecord record) {
        return definition.codecs().keyForMapper(record);
    }

    /** Runs the user's code for a record: timed, in the record's trace, and with the step's retries. */
    public <T extends @Nullable Object> T call(StepRecord record, Supplier<T> code) {
        long start = System.nanoTime();
        try {
            T result = attempt(traced(record, code));
            successes++;
            return result;
        } finally {
            stats.called(System.nanoTime() - start);
        }
    }

    /** The code, made to run in the record's trace on whichever thread calls it. */
    public <T extends @Nullable Object> Supplier<T> traced(StepRecord record, Supplier<T> code) {
        return tracing.around(record.headers(), code);
    }

    /** As {@link #call}, but neither timed nor traced. */
    public <T extends @Nullable Object> T attempt(Supplier<T> code) {
        RetryTemplate template = retry;
        return RecordFailure.guard(DeadLetterReason.STEP_FAILED, template == null ? code : () -> template.invoke(code));
    }

    /** Gives a result to the following steps. */
    public void forward(StepRecord result) {
        definition.followers().forward(result, context);
    }

    /** Tells the following steps that take an {@link Optional} of a record that has no result. */
    public void forwardEmpty(StepRecord filtered) {
        definition.followers().forwardEmpty(filtered, context);
    }

    public boolean forwardsEmpty() {
        return definition.followers().takeEmpty();
    }

    public void forwardDelete(StepRecord delete) {
        definition.followers().forwardDelete(delete, context);
    }

    public boolean hasFollowers() {
        return !definition.followers().isEmpty();
    }

    /** Whether the step only rebuilds the input of a later one for a replay, and so must write nothing. */
    public boolean isRebuilding(StepRecord record) {
        Replay replay = record.source().replay();
        return replay != null && definition.relatives().rebuilds(replay);
    }

    public boolean takesDeletes() {
        return definition.followers().takeDeletes();
    }

    /** For a call that has returned on another thread. */
    public void succeeded() {
        successes++;
    }

    /** Counts a record that has ended well. */
    public void passed() {
        stats.events().add(StepStats.Event.OUT);
        successes++;
    }

    public void send(CheckedRecord checked) {
        context.forward(checked.record(), checked.sink().node());
    }

    public void drop(DropReason reason) {
        stats.drops().add(reason);
    }

    /** Ends a record as a dead letter. */
    public void fail(StepRecord record, RecordFailure failure, StepLogic logic) {
        Replay rebuilt = isRebuilding(record) ? record.source().replay() : null;
        // The letter stays that of the later step, or its next replay would write this step's results a second time.
        Record<byte[], Object> letter = rebuilt == null
                ? failures.deadLetter(spec().name(), record.source(), failure, context.currentSystemTimeMs())
                : failures.deadLetter(
                        rebuilt.step(),
                        record.source().with(rebuilt.wanted(), rebuilt),
                        failure.in(spec().name()),
                        context.currentSystemTimeMs());
        stats.deadLetters().add(failure.reason());
        context.forward(letter, definition.deadLetters());
        if (rebuilt == null) {
            logic.failed(record, failure);
        }
    }

    /** Shows the watch on stalls which record the thread is busy with, until the action or the input ends. */
    public void workOn(SourceRecord source) {
        thread.setWork(new Work(definition.spec().name(), source, failures.overlong()));
    }

    /** Repeats on the wall clock, on the task's thread. */
    public Cancellable schedule(Duration interval, LongConsumer action) {
        return context.schedule(interval, PunctuationType.WALL_CLOCK_TIME, now -> {
            try {
                beans.enter();
                action.accept(thread.timeAt(now));
            } catch (RuntimeException ex) {
                throw fatal(ex);
            } finally {
                thread.setWork(null);
                beans.leave();
            }
        });
    }

    /** When a scheduled action that starts now must pause, and leave the rest to its next run. */
    public Deadline timeSlice() {
        return thread.timeSlice();
    }

    void accept(Record<byte[], Object> input, StepLogic logic) {
        StepRecord record = input.value() instanceof StepRecord fromStep ? fromStep : fromTopic(input);
        Replay replay = record.source().replay();
        if (replay != null && !definition.relatives().takes(replay)) {
            return;
        }
        if (replay != null
                && definition.forwardsResults()
                && definition.role() == ProcessorDefinition.Role.MAIN
                && definition.relatives().onlyCarries(replay)) {
            forward(record);
            return;
        }
        Work interrupted = thread.setWork(new Work(definition.spec().name(), record.source(), failures.overlong()));
        try {
            beans.enter();
            process(record, logic);
        } catch (RuntimeException ex) {
            throw fatal(ex);
        } finally {
            thread.setWork(interrupted);
            beans.leave();
        }
    }

    void close() {
        beans.close();
    }

    private void process(StepRecord record, StepLogic logic) {
        boolean isMain = definition.role() == ProcessorDefinition.Role.MAIN;
        if (isMain) {
            stats.events().add(StepStats.Event.IN);
        }
        try {
            if (isMain) {
                failures.overlong().check(record.source());
            }
            logic.process(record);
        } catch (RecordFailure failure) {
            // This is this step's own failure: a step that it forwards to has caught its own in this same method.
            fail(record, failure, logic);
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
        return definition.arrival().apply(source);
    }
}
