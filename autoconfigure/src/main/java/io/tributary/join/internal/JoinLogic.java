package io.tributary.join.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.Text;
import io.tributary.join.JoinType;
import io.tributary.join.OnMiss;
import io.tributary.serde.internal.TableKeys;
import io.tributary.table.UnreadableRowException;
import io.tributary.table.internal.Rows;
import io.tributary.topology.internal.records.StepRecord;
import io.tributary.topology.internal.shape.Emitter;
import io.tributary.topology.internal.task.Caller;
import io.tributary.topology.internal.task.DropReason;
import io.tributary.topology.internal.task.StepLogic;
import io.tributary.topology.internal.task.StepStats;
import io.tributary.topology.internal.task.StepTask;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;

/**
 * The join of one record: map, look up, end.
 *
 * @param keys null if no step knows the key's type, so that the stream key's bytes are looked up
 */
record JoinLogic(
        StepTask task,
        JoinSettings settings,
        Rows rows,
        @Nullable TableKeys keys,
        KeyValueMapper<Object, Object, Object> mapper,
        JoinStep.Shape shape,
        Caller caller,
        Emitter emitter)
        implements StepLogic {

    @Override
    public void process(StepRecord record) {
        Mapped mapped = map(record);
        end(mapped, lookUp(mapped.keyBytes()));
    }

    /** A delete has no mapped key. */
    Mapped map(StepRecord arrived) {
        StepRecord record = task.decode(arrived);
        if (record.value() == null) {
            return new Mapped(record, null, null);
        }
        TableKeys codec = keys;
        if (codec == null) {
            return new Mapped(record, record.keyBytes(), rows.table().lookupKey(null, record.keyBytes()));
        }
        return task.attempt(() -> {
            Object key = mapper.apply(record.key(), record.value());
            return new Mapped(record, key, rows.table().lookupKey(codec, codec.canonical(key)));
        });
    }

    /** The mapped key as it is stored with a held record. */
    @Nullable
    Bytes storedKey(Mapped mapped) {
        return keys == null
                ? Bytes.wrap((byte[]) mapped.key())
                : !keys.isJson()
                        ? mapped.keyBytes()
                        : RecordFailure.guard(
                                DeadLetterReason.UNWRITABLE_OUTPUT,
                                () -> Bytes.wrap(keys.own().encode(mapped.key())));
    }

    /** What to look a stored key up by. One that cannot be read fails its record when that is released. */
    @Nullable
    Bytes canonicalKey(@Nullable Bytes stored) {
        try {
            return keys == null || !keys.isJson() || stored == null
                    ? rows.table().lookupKey(keys, stored == null ? null : stored.get())
                    : Bytes.wrap(keys.canonical(keys.own().decode(stored.get())));
        } catch (RuntimeException unreadable) {
            return null;
        }
    }

    /** A record that was held, with the key that its mapper gave then. */
    Mapped remap(StepRecord record, @Nullable Bytes stored) {
        byte[] bytes = stored == null ? null : stored.get();
        return RecordFailure.guard(
                DeadLetterReason.UNREADABLE_RECORD,
                () -> new Mapped(record, keys == null ? bytes : keys.own().decode(bytes), canonicalKey(stored)));
    }

    /** The row, null, or an {@link UnreadableRowException}. */
    @Nullable
    Object lookUp(@Nullable Bytes key) {
        if (key == null) {
            return null;
        }
        try {
            return settings.waitFor() == null ? rows.find(key) : rows.findAwaited(key);
        } catch (UnreadableRowException ex) {
            return ex;
        }
    }

    /** Whether a record is better off waiting. A row whose deserializer is down will not be written again, so that is probed. */
    boolean lacksRow(@Nullable Bytes key, @Nullable Object found) {
        return key != null
                && (found == null
                        || (found instanceof UnreadableRowException ex
                                && !task.failures().isOutage(ex)));
    }

    void end(Mapped mapped, @Nullable Object found) {
        StepRecord record = mapped.record();
        if (record.value() == null) {
            emitter.delete(record);
            return;
        }
        if (found instanceof UnreadableRowException ex) {
            throw new RecordFailure(DeadLetterReason.UNREADABLE_ROW, Text.line(ex.getMessage()), ex, mapped.key());
        }
        task.stats().events().add(found != null ? StepStats.Event.HIT : StepStats.Event.MISS);
        if (found != null || settings.type() == JoinType.LEFT) {
            caller.call(
                    record,
                    joiner -> emitter.collect(shape.apply(joiner, record.key(), mapped.key(), record.value(), found)),
                    result -> emitter.emit(record, result, StepRecord::withValue));
        } else if (settings.onMiss() == OnMiss.DROP) {
            emitter.discard(record, DropReason.MISS);
        } else {
            String why = mapped.key() == null
                    ? "The mapped key is null"
                    : "The table '" + rows.table().topic() + "' has no row for the mapped key"
                            + rows.table().missHint();
            throw new RecordFailure(DeadLetterReason.MISS, why, null, mapped.key());
        }
    }

    /** A decoded record, and the key of the row that it needs. */
    record Mapped(
            StepRecord record,
            @Nullable Object key,
            @Nullable Bytes keyBytes) {}
}
