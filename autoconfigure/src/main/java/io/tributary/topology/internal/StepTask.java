package io.tributary.topology.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.hook.internal.TaskBeans;
import io.tributary.internal.Deadline;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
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

    /** What a thread's scheduled work may take in all before Streams commits, well inside a transaction's 10 seconds. */
    private static final Duration SCHEDULED_WORK = Duration.ofSeconds(2);

    private static final ThreadLocal<AtomicInteger> OPEN_ON_THREAD = ThreadLocal.withInitial(AtomicInteger::new);

    private final AtomicInteger openOnThread = OPEN_ON_THREAD.get();
    private final StepNode node;
    private final ProcessorContext<byte[], Object> context;
    private final TaskBeans beans;
    private final StepStats stats;
    private final @Nullable RetryTemplate retry;
    private final boolean counted;

    StepTask(StepNode node, ProcessorContext<byte[], Object> context, TaskBeans beans) {
        this.node = node;
        this.context = context;
        this.beans = beans;
        this.stats = node.stats();
        this.counted = node.isEntry();
        RetrySettings settings = node.spec().settings().retry();
        this.retry = settings.maxRetries() > 0 ? settings.template() : null;
        openOnThread.incrementAndGet();
        onClose(openOnThread::decrementAndGet);
    }

    /** The step's own bean. Ask once for each task, as each answer for a prototype is a new instance. */
    public Object bean() {
        return bean(node.spec().name());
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

    /** The parcel with the key and value that the step declares. */
    public Parcel decode(Parcel parcel) {
        return RecordFailure.guard(
                DeadLetterReason.UNREADABLE_RECORD, () -> node.stepCodecs().decode(parcel));
    }

    /** Runs the user's code for a record: timed, in the record's trace, and with the step's retries. */
    public <T extends @Nullable Object> T call(Parcel parcel, Supplier<T> code) {
        long start = System.nanoTime();
        try {
            return attempt(node.tracing().around(parcel.headers(), code));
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
    public void emit(Parcel result) {
        Outlet outlet = node.results();
        if (outlet != null) {
            send(
                    outlet,
                    RecordFailure.guard(
                            DeadLetterReason.UNWRITABLE_OUTPUT,
                            () -> node.stepCodecs().encode(result, outlet)));
        }
        stats.events().add(StepStats.Event.OUT);
        for (String follower : node.followers()) {
            context.forward(
                    new Record<>(result.origin().key(), result, result.timestamp(), result.headers()), follower);
        }
    }

    public void send(Outlet outlet, Record<byte[], Object> record) {
        context.forward(record, outlet.node());
    }

    public void drop(DropReason reason) {
        stats.drops().add(reason);
    }

    public void deadLetter(Origin origin, RecordFailure failure) {
        Record<byte[], Object> letter =
                node.runtime().deadLetters().create(node.spec().name(), origin, failure, context.currentSystemTimeMs());
        stats.deadLetters().add(failure.reason());
        context.forward(letter, node.name() + ".dead-letters");
    }

    /** Repeats on the wall clock, on the task's thread. */
    public Cancellable schedule(Duration interval, LongConsumer action) {
        return context.schedule(interval, PunctuationType.WALL_CLOCK_TIME, now -> {
            beans.enter();
            try {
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
        return Deadline.after(SCHEDULED_WORK.dividedBy(Math.max(1, openOnThread.get())));
    }

    void accept(Record<byte[], Object> record, StepLogic logic) {
        Parcel parcel = record.value() instanceof Parcel passed ? passed : fromTopic(record);
        try {
            beans.enter();
            process(parcel, logic);
        } catch (RuntimeException ex) {
            throw fatal(ex);
        } finally {
            beans.leave();
        }
    }

    void close() {
        beans.close();
    }

    private void process(Parcel parcel, StepLogic logic) {
        if (counted) {
            stats.events().add(StepStats.Event.IN);
        }
        try {
            logic.process(parcel);
        } catch (RecordFailure failure) { // never one from further down, since each step ends its own
            deadLetter(parcel.origin(), failure);
            logic.failed(parcel, failure);
        }
    }

    /** Kafka's own exceptions, which include all from further down, are for Kafka to judge. */
    private RuntimeException fatal(RuntimeException failure) {
        if (!(failure instanceof KafkaException) && node.runtime().hasProcessingExceptionHandler()) {
            throw new Halt(failure);
        }
        return failure;
    }

    private Parcel fromTopic(Record<byte[], Object> record) {
        RecordMetadata source = context.recordMetadata().orElseThrow();
        Origin origin = new Origin(
                source.topic(),
                source.partition(),
                source.offset(),
                record.timestamp(),
                record.key(),
                (byte[]) record.value(),
                record.headers());
        return new Parcel(origin, null, null, record.timestamp(), record.headers());
    }
}
