package io.tributary.runtime.internal;

import io.tributary.plan.internal.PlannedStep;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** The processors that take one step's results. Wiring completes this before any task runs. */
public final class Followers {
    private final List<Follower> all = new ArrayList<>();
    private volatile boolean takeDeletes;
    private volatile boolean keepRows;

    public void add(Follower follower) {
        all.add(follower);
    }

    public List<Follower> all() {
        return List.copyOf(all);
    }

    public boolean exist() {
        return !all.isEmpty();
    }

    /** Whether the step takes deletes, and gives them to its topics and followers. */
    public boolean takeDeletes() {
        return takeDeletes;
    }

    /** Whether the step's results end as rows of a table or an aggregate, where a late one replaces a newer one. */
    public boolean keepRows() {
        return keepRows;
    }

    public void setRows(boolean keep, boolean takeTheirDeletes) {
        keepRows = keep;
        takeDeletes = takeTheirDeletes;
    }

    void forwardDelete(StepRecord delete, ProcessorContext<byte[], Object> context) {
        for (Follower follower : all) {
            if (follower.expectsDeletes()) {
                follower.forward(delete, context);
            }
        }
    }

    void forward(StepRecord result, ProcessorContext<byte[], Object> context) {
        for (Follower follower : all) {
            follower.give(result, context);
        }
    }

    boolean forwardEmpty(
            StepRecord filtered, ProcessorContext<byte[], Object> context, Predicate<PlannedStep> isOnItsWay) {
        List<Follower> takers = all.stream()
                .filter(one -> one.takesOptional() && isOnItsWay.test(one.step()))
                .toList();
        takers.forEach(follower -> follower.forward(filtered.withValue(Optional.empty()), context));
        return !takers.isEmpty();
    }

    /**
     * One of them.
     *
     * @param expectsDeletes false for hand-written DSL that has not asked for them, and that one would stop
     */
    public record Follower(String processor, PlannedStep step, boolean takesOptional, boolean expectsDeletes) {
        /** Takes a result or a delete. */
        public void give(StepRecord record, ProcessorContext<byte[], Object> context) {
            forward(
                    takesOptional && record.value() != null ? record.withValue(Optional.of(record.value())) : record,
                    context);
        }

        private void forward(StepRecord record, ProcessorContext<byte[], Object> context) {
            context.forward(new Record<>(record.keyBytes(), record, record.timestamp(), record.headers()), processor);
        }
    }
}
