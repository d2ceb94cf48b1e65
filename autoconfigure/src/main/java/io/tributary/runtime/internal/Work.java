package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.SourceRecord;

/** One step's work on one record. */
public record Work(String step, SourceRecord source, OverlongRecords overlong) {

    @Override
    public String toString() {
        return "Step '" + step + "' on " + source;
    }
}
