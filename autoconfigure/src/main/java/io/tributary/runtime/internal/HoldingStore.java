package io.tributary.runtime.internal;

import io.tributary.plan.internal.PlannedStep;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Where a step holds records, and how they are turned into bytes and back.
 *
 * @param values null if the step reads a topic, so that the source record's bytes are all that must be stored
 */
public record HoldingStore(LoggedStore store, @Nullable Codec values) {

    /** Fails startup if the step's input could not be read back. */
    public static HoldingStore of(PlannedStep step, LoggedStore store, Codecs codecs) {
        return new HoldingStore(
                store,
                step.previous() == null
                        ? null
                        : codecs.state().stored(step.spec().toString(), store.changelog(), step.valueType()));
    }

    /** Throws if the value cannot be encoded, or the changelog would refuse the result. */
    byte[] encode(StepRecord record, long deadline, HeldRecord.@Nullable Awaited awaited, long number) {
        return store.checked(
                new byte[Long.BYTES],
                StoredRecord.of(record, values, deadline, awaited, number).toBytes());
    }

    /** The record as it arrived at the step, before the step decoded it. */
    StepRecord decode(StoredRecord stored) {
        if (values == null) {
            return StepRecord.of(stored.source());
        }
        Assert.state(!stored.isSource(), "The record was held when this step read a topic");
        return stored.toRecord(values);
    }
}
