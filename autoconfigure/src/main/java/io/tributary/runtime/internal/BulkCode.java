package io.tributary.runtime.internal;

import io.tributary.runtime.internal.records.StepRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls a step's bean with many records. */
public interface BulkCode {

    /** Runs on any thread. */
    @Nullable
    Object call(Object bean, List<StepRecord> records);

    /** The result of each record, from what the call has ended with. It throws if they cannot be told. */
    List<?> split(@Nullable Object returned, int records);
}
