package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * One step's work on one record.
 *
 * @param overlong null where a record cannot be given up, as in an aggregate's totals
 * @param outer the work of the earlier step that has forwarded the record, if that is still under way
 */
public record Work(
        String step,
        SourceRecord source,
        @Nullable OverlongRecords overlong,
        @Nullable Work outer) {

    /** The first work on the way here whose record could be given up. All the elements of a split record are a part of it. */
    public Work outermost() {
        Work earlier = outer == null ? null : outer.outermost();
        return earlier != null && earlier.overlong != null ? earlier : this;
    }

    @Override
    public String toString() {
        return "Step '" + step + "' on " + source;
    }
}
