package io.tributary.runtime.internal;

import io.tributary.plan.internal.PlannedStep;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import org.jspecify.annotations.Nullable;

/**
 * Turns the records that a step is given into bytes and back, as they were before the step decoded them.
 *
 * @param values null if the step reads a topic, so that the source record's bytes are all that must be stored
 */
public record StoredRecords(@Nullable Codec values) {

    /** Fails startup if the step's input could not be read back. */
    public static StoredRecords of(PlannedStep step, String topic, Codecs codecs) {
        return new StoredRecords(
                step.previous() == null
                        ? null
                        : codecs.state().stored(step.spec().toString(), topic, step.valueType()));
    }

    public byte[] toBytes(StepRecord record) {
        return StoredRecord.of(record, values, 0, null, -1, null).toBytes();
    }

    /** Whether an entry of a store of held records is the replay of a dead letter. */
    public static boolean isReplay(byte[] key, byte[] value) {
        return key.length == Long.BYTES
                && StoredRecord.fromBytes(value).source().replay() != null;
    }

    public StepRecord fromBytes(byte[] bytes) {
        StoredRecord stored = StoredRecord.fromBytes(bytes);
        return values == null ? StepRecord.of(stored.source()) : stored.toRecord(values);
    }
}
