package io.tributary.runtime.internal;

import io.tributary.runtime.internal.records.StepRecord;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls a step's own bean for a record: at once, or on another thread. */
public interface Caller {

    /**
     * Must be the last thing that the logic does for the record. {@code code} is given the bean, and may run on any thread.
     * {@code end} is given its result, on the task's thread.
     */
    void call(StepRecord record, Function<Object, @Nullable Object> code, Consumer<@Nullable Object> end);

    static Caller onThread(StepTask task) {
        Object bean = task.bean();
        return (record, code, end) -> end.accept(task.call(record, () -> code.apply(bean)));
    }
}
