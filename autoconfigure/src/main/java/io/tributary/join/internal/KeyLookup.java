package io.tributary.join.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.TableKeys;
import io.tributary.table.internal.Rows;
import io.tributary.table.internal.Table;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;

/**
 * Finds a row by the table's own key.
 *
 * @param keys null if no step knows the key's type, so that the stream key's bytes are looked up
 */
record KeyLookup(
        StepTask task,
        Rows rows,
        @Nullable TableKeys keys,
        KeyValueMapper<Object, Object, Object> mapper,
        boolean waits)
        implements Lookup<Bytes> {

    @Override
    public Table table() {
        return rows.table();
    }

    @Override
    public Mapped<Bytes> map(StepRecord record) {
        TableKeys codec = keys;
        if (codec == null) {
            return new Mapped<>(record, record.keyBytes(), table().lookupKey(null, record.keyBytes()));
        }
        return RecordFailure.guard(DeadLetterReason.STEP_FAILED, () -> {
            Object key = mapper.apply(task.codecs().keyForMapper(record), record.value());
            return new Mapped<>(record, key, table().lookupKey(codec, codec.canonical(key)));
        });
    }

    @Override
    public @Nullable Object find(Bytes key, @Nullable Object mappedKey) {
        return waits ? rows.findAwaited(key) : rows.find(key);
    }

    @Override
    public @Nullable Bytes toStored(Mapped<Bytes> mapped) {
        return keys == null
                ? Bytes.wrap((byte[]) mapped.key())
                : !keys.isJson()
                        ? mapped.query()
                        : RecordFailure.guard(
                                DeadLetterReason.UNWRITABLE_OUTPUT,
                                () -> Bytes.wrap(keys.own().encode(mapped.key())));
    }

    /** A key that cannot be read fails its record when that is released. */
    @Override
    public @Nullable Bytes queryOf(@Nullable Bytes stored) {
        if (stored == null || IndexLookup.hasStored(stored)) {
            return null;
        }
        try {
            return keys == null || !keys.isJson()
                    ? table().lookupKey(keys, stored.get())
                    : Bytes.wrap(keys.canonical(keys.own().decode(stored.get())));
        } catch (RuntimeException unreadable) {
            return null;
        }
    }

    /** With the key that the mapper gave then. */
    @Override
    public Mapped<Bytes> remap(StepRecord record, @Nullable Bytes stored) {
        if (stored != null && IndexLookup.hasStored(stored)) {
            return map(record);
        }
        byte[] bytes = stored == null ? null : stored.get();
        return RecordFailure.guard(
                DeadLetterReason.UNREADABLE_RECORD,
                () -> new Mapped<>(record, keys == null ? bytes : keys.own().decode(bytes), queryOf(stored)));
    }

    @Override
    public List<Bytes> keysOf(Bytes key) {
        return List.of(key);
    }

    @Override
    public Runnable watch(Consumer<Bytes> watcher) {
        return table().watch(watcher);
    }
}
