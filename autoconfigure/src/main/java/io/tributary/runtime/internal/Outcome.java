package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** How far a step's logic has come with a record. The runtime does whatever is left. */
public sealed interface Outcome {

    /** The record has become a result or a drop. */
    enum Ended implements Outcome {
        /** The step's own code has returned for it, which shows that its dependencies are up. */
        RETURNED,
        /** It needed none of that code, as a delete does not. */
        NOT_CALLED
    }

    /**
     * The step's bean must be called.
     *
     * @param code is given the bean, and may run on any thread
     * @param end is given the code's result on the task's thread, and ends the record
     */
    record Call(StepRecord record, Function<Object, @Nullable Object> code, Consumer<@Nullable Object> end)
            implements Outcome {}

    /**
     * The record must be part of a call with others. The logic has had no effect yet, as an earlier record of its key may still fail.
     *
     * @param code null if the record only waits for its turn, as a delete does that the bean is not told of
     * @param end is given the record's own result
     */
    record Part(StepRecord record, @Nullable BulkCode code, Consumer<@Nullable Object> end) implements Outcome {}

    /**
     * The record must be held until what it waits for has come. Only a {@link WaitingLogic} gives this.
     *
     * @param key null if it only waits for its turn
     */
    record Wait(StepRecord record, @Nullable Bytes key) implements Outcome {}

    /** The logic has thrown. It is an outage if it looks like one, and the step sits those out. */
    record Failed(RecordFailure failure, boolean isOutage) implements Outcome {}
}
