package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.hook.internal.Hooks;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.RowIdentity;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** The one processor that every step runs in. It ties the step's logic and beans to the life of a task. */
final class StepProcessor implements Processor<byte[], Object, byte[], Object> {

    private final ProcessorDefinition definition;
    private final Function<ProcessorContext<byte[], Object>, StepTask> openTask;
    private final Function<StepTask, StepLogic> createLogic;
    private final Hooks hooks;
    private @Nullable StepTask task;
    private Consumer<StepRecord> runner = record -> {};

    StepProcessor(
            ProcessorDefinition definition,
            Function<ProcessorContext<byte[], Object>, StepTask> openTask,
            Function<StepTask, StepLogic> createLogic,
            Hooks hooks) {
        this.definition = definition;
        this.openTask = openTask;
        this.createLogic = createLogic;
        this.hooks = hooks;
    }

    @Override
    public void init(ProcessorContext<byte[], Object> context) {
        try {
            StepTask opened = openTask.apply(context);
            task = opened;
            boolean callsHere = !opened.spec().calls().isOffThread();
            if (callsHere && definition.isMain() && !opened.spec().beans().isEmpty()) {
                opened.bean(); // a hook is set up when its task opens
            }
            Attempts attempts = new Attempts(opened, createLogic.apply(opened), callsHere);
            Holding holding = definition.holding().get();
            runner = attempts.logic()
                    .intake(holding == null ? attempts::makeUntilEnded : new Holder(opened, attempts, holding)::accept);
            RowIdentity identity = definition.identity().get();
            if (identity != null) {
                runner = identifying(identity, opened, runner);
            }
        } catch (RuntimeException | Error ex) {
            hooks.abandon(context.taskId());
            throw ex;
        }
    }

    @Override
    public void process(Record<byte[], Object> input) {
        StepTask open = requireNonNull(task);
        StepRecord record = input.value() instanceof StepRecord fromStep ? fromStep : fromTopic(input, open.context());
        open.worked();
        ReplayRoutes.Role role = open.replayRole(record);
        if (role == ReplayRoutes.Role.NONE && input.value() instanceof StepRecord) {
            return; // whoever forwards a replay has made sure that one of the steps after it takes that
        }
        if (role == ReplayRoutes.Role.CARRY && definition.isMain() && definition.forwardsResults()) {
            open.forward(record);
            return;
        }
        Work outer = open.thread().work();
        open.thread().setWork(open.newWork(record.source(), outer));
        try {
            open.beans().enter();
            if (definition.isMain()) {
                open.stats().events().add(StepStats.Event.IN);
            }
            runner.accept(record);
        } catch (RuntimeException ex) {
            throw open.failures().fatal(ex);
        } finally {
            open.thread().setWork(outer);
            open.beans().leave();
        }
    }

    @Override
    public void close() {
        if (task != null) {
            task.beans().close();
            task = null;
        }
        runner = record -> {};
    }

    private static Consumer<StepRecord> identifying(RowIdentity identity, StepTask task, Consumer<StepRecord> next) {
        return record -> {
            byte[] key = record.keyBytes();
            StepRecord identified;
            try {
                identified = key == null ? record : record.withKey(record.key(), identity.of(key), record.headers());
            } catch (SerializationException ex) {
                task.deadLetter(record, new RecordFailure(DeadLetterReason.UNREADABLE_RECORD, ex));
                return;
            }
            next.accept(identified);
        };
    }

    private StepRecord fromTopic(Record<byte[], Object> record, ProcessorContext<byte[], Object> context) {
        RecordMetadata metadata = context.recordMetadata().orElseThrow();
        return definition
                .arrival()
                .apply(new SourceRecord(
                        metadata.topic(),
                        metadata.partition(),
                        metadata.offset(),
                        record.timestamp(),
                        record.key(),
                        (byte[]) record.value(),
                        record.headers()));
    }
}
