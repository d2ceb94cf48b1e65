package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.hook.internal.Hooks;
import java.util.function.Function;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** The one processor that every step runs in. It ties the step's logic and beans to the life of a task. */
final class StepProcessor implements Processor<byte[], Object, byte[], Object> {

    private final Function<ProcessorContext<byte[], Object>, StepTask> openTask;
    private final Function<StepTask, StepLogic> createLogic;
    private final Hooks hooks;
    private @Nullable StepTask task;
    private @Nullable StepLogic logic;

    StepProcessor(
            Function<ProcessorContext<byte[], Object>, StepTask> openTask,
            Function<StepTask, StepLogic> createLogic,
            Hooks hooks) {
        this.openTask = openTask;
        this.createLogic = createLogic;
        this.hooks = hooks;
    }

    @Override
    public void init(ProcessorContext<byte[], Object> context) {
        try {
            task = openTask.apply(context);
            logic = createLogic.apply(task);
        } catch (RuntimeException | Error ex) {
            hooks.abandon(context.taskId());
            throw ex;
        }
    }

    @Override
    public void process(Record<byte[], Object> record) {
        requireNonNull(task).accept(record, requireNonNull(logic));
    }

    @Override
    public void close() {
        if (task != null) {
            task.close();
            task = null;
        }
        logic = null;
    }
}
