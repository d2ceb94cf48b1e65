package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** The one processor that every step runs in. It ties the step's logic and beans to the life of a task. */
final class StepProcessor implements Processor<byte[], Object, byte[], Object> {

    private final Factory factory;
    private @Nullable StepTask task;
    private @Nullable StepLogic logic;

    private StepProcessor(Factory factory) {
        this.factory = factory;
    }

    @Override
    public void init(ProcessorContext<byte[], Object> context) {
        StepNode node = factory.node();
        try {
            task = new StepTask(node, context, node.hooks().open(node.name(), context.taskId()));
            logic = factory.logic().apply(task);
        } catch (RuntimeException | Error ex) {
            node.hooks().abandon(context.taskId());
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

    record Factory(StepNode node, Function<StepTask, StepLogic> logic, Set<StoreBuilder<?>> stores)
            implements ProcessorSupplier<byte[], Object, byte[], Object> {

        @Override
        public Processor<byte[], Object, byte[], Object> get() {
            return new StepProcessor(this);
        }
    }
}
