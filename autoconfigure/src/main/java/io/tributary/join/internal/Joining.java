package io.tributary.join.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.Text;
import io.tributary.join.JoinType;
import io.tributary.join.OnMiss;
import io.tributary.serde.internal.Codec;
import io.tributary.table.UnreadableRowException;
import io.tributary.table.internal.Rows;
import io.tributary.topology.internal.DropReason;
import io.tributary.topology.internal.Parcel;
import io.tributary.topology.internal.StepLogic;
import io.tributary.topology.internal.StepStats;
import io.tributary.topology.internal.StepTask;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.jspecify.annotations.Nullable;

/**
 * The join of one record: map, look up, end.
 *
 * @param keys null if no step knows the key's type, so that the stream key's bytes are looked up
 */
record Joining(
        StepTask task,
        JoinSettings settings,
        Rows rows,
        @Nullable Codec keys,
        KeyValueMapper<Object, Object, Object> mapper,
        ValueJoinerWithStreamAndMappedKey<Object, Object, Object, Object, Object> joiner)
        implements StepLogic {

    @Override
    public void process(Parcel parcel) {
        Mapped mapped = map(parcel);
        if (mapped != null) {
            end(mapped, lookUp(mapped.keyBytes()));
        }
    }

    /** Null if the record was dropped for having no value. */
    @Nullable
    Mapped map(Parcel arrived) {
        Parcel parcel = task.decode(arrived);
        if (parcel.value() == null) {
            task.drop(DropReason.NULL_VALUE);
            return null;
        }
        Codec codec = keys;
        if (codec == null) {
            return new Mapped(
                    parcel, parcel.origin().key(), Bytes.wrap(parcel.origin().key()));
        }
        return task.attempt(() -> {
            Object key = mapper.apply(parcel.key(), parcel.value());
            return new Mapped(parcel, key, Bytes.wrap(codec.encode(key)));
        });
    }

    /** A record that was parked, with the key that its mapper gave then. */
    Mapped remap(Parcel parcel, @Nullable Bytes keyBytes) {
        byte[] bytes = keyBytes == null ? null : keyBytes.get();
        return new Mapped(parcel, keys == null ? bytes : keys.decode(bytes), keyBytes);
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

    static boolean isRow(@Nullable Object found) {
        return found != null && !(found instanceof UnreadableRowException);
    }

    void end(Mapped mapped, @Nullable Object found) {
        if (found instanceof UnreadableRowException ex) {
            throw new RecordFailure(DeadLetterReason.UNREADABLE_ROW, Text.line(ex.getMessage()), ex, mapped.key());
        }
        task.stats().events().add(found != null ? StepStats.Event.HIT : StepStats.Event.MISS);
        Parcel parcel = mapped.parcel();
        if (found != null || settings.type() == JoinType.LEFT) {
            task.emit(parcel.withValue(
                    task.call(parcel, () -> joiner.apply(parcel.key(), mapped.key(), parcel.value(), found))));
        } else if (settings.onMiss() == OnMiss.DROP) {
            task.drop(DropReason.MISS);
        } else {
            String why = mapped.key() == null
                    ? "The mapped key is null"
                    : "The table '" + rows.table().topic() + "' has no row for the mapped key";
            throw new RecordFailure(DeadLetterReason.MISS, why, null, mapped.key());
        }
    }

    /** A decoded record, and the key of the row that it needs. */
    record Mapped(
            Parcel parcel, @Nullable Object key, @Nullable Bytes keyBytes) {}
}
