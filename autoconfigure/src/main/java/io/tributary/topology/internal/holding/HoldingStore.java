package io.tributary.topology.internal.holding;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.plan.PlannedStep;
import io.tributary.topology.internal.task.LoggedStore;
import io.tributary.topology.internal.task.StepRecord;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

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
    byte[] encode(StepRecord record, long deadline, @Nullable Bytes awaitedKey) {
        StoredRecord stored = new StoredRecord(
                deadline,
                awaitedKey == null ? null : awaitedKey.get(),
                record.source(),
                record.timestamp(),
                record.headers(),
                values == null ? null : values.encode(record.value()));
        return store.checked(new byte[Long.BYTES], stored.toBytes());
    }

    /** The record as it arrived at the step, before the step decoded it. */
    StepRecord decode(StoredRecord stored) {
        SourceRecord source = stored.source();
        if (values == null) {
            return new StepRecord(source, null, null, stored.timestamp(), source.headers());
        }
        Object value = requireNonNull(values.decode(stored.value()), "The record was held when this step read a topic");
        return new StepRecord(source, null, value, stored.timestamp(), stored.headers());
    }
}
