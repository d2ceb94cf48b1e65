package io.tributary.topology.internal.shape;

import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.topology.internal.rows.ProducedKeys;
import org.jspecify.annotations.Nullable;

/** Decides which of a record's results go on, in place of an {@link Emitter}, which would pass on all of them. */
public interface Publisher {

    /**
     * Does nothing if it throws.
     *
     * @param dropped why the record has no result, unless it has one or is a delete
     * @param isEmpty whether the followers that take an {@link Optional} must be given an empty one
     * @return why nothing went on, or null
     */
    @Nullable
    DropReason publish(StepRecord input, ProducedKeys.Change change, @Nullable DropReason dropped, boolean isEmpty);
}
