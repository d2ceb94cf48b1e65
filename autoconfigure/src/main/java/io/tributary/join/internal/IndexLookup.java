package io.tributary.join.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.join.Match;
import io.tributary.plan.internal.CallPolicy;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.table.internal.Table;
import io.tributary.table.internal.index.Index;
import io.tributary.table.internal.index.Query;
import io.tributary.table.internal.index.RowKeys;
import io.tributary.table.internal.index.Validity;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;

/** Finds rows through an index. */
record IndexLookup(
        StepTask task, Table table, Index index, IndexedJoin join, KeyValueMapper<Object, Object, Object> mapper)
        implements Lookup<Query> {
    /** Tells a stored query from a stored key, in case the join changes while records wait. */
    private static final byte[] MARK = {(byte) 0xFF, 't', 'r', 'i', 'b', 'i', 'd', 'x'};

    private static final StoredFormat FORMAT = new StoredFormat("awaited query", 1);
    private static final byte[] NONE = {};

    /** A row with a longer prefix than this wakes no record, which finds it at its deadline. */
    private static final int LONGEST_WATCHED = 128;

    static boolean hasStored(Bytes stored) {
        return stored.get().length > MARK.length && Arrays.equals(stored.get(), 0, MARK.length, MARK, 0, MARK.length);
    }

    @Override
    public Mapped<Query> map(StepRecord record) {
        return RecordFailure.guard(DeadLetterReason.STEP_FAILED, () -> {
            Validity validity = join.validity();
            Object at = validity == null ? null : join.at().apply(record);
            Object key = join.hasOnlyRanges() ? at : mapper.apply(task.codecs().keyForMapper(record), record.value());
            if (key == null || (validity != null && at == null)) {
                return new Mapped<>(record, null, null);
            }
            return new Mapped<>(
                    record,
                    key,
                    query(
                            join.hasOnlyRanges() ? NONE : RowKeys.encode(key),
                            validity == null ? NONE : validity.ordering().encode(requireNonNull(at))),
                    join.hasOnlyRanges() ? null : at);
        });
    }

    @Override
    public @Nullable Object find(Query query, @Nullable Object mappedKey) {
        List<Object> rows = index.find(query);
        if (rows.size() > query.limit()) {
            throw new RecordFailure(
                    DeadLetterReason.AMBIGUOUS_ROW,
                    join.takesList()
                            ? "Over " + query.limit() + " rows of the table '" + table.topic()
                                    + "' match, which is the join's max-matches"
                            : "Several rows of the table '" + table.topic()
                                    + "' match. Mend the table, or declare the joiner's row as a List",
                    null,
                    mappedKey);
        }
        return rows.isEmpty() ? null : join.takesList() ? rows : rows.get(0);
    }

    @Override
    public @Nullable Throwable outage(CallPolicy calls) {
        Throwable ofTable = Lookup.super.outage(calls);
        return ofTable != null ? ofTable : index.outage(task.now(), calls.maxOutage());
    }

    @Override
    public boolean choosesAmongRows() {
        return join.takesList() || join.validity() != null || join.settings().match() == Match.LONGEST_PREFIX;
    }

    @Override
    public @Nullable Bytes toStored(Mapped<Query> mapped) {
        Query query = mapped.query();
        if (query == null) {
            return null;
        }
        byte[] frame = FORMAT.writer().bytes(query.key()).bytes(query.at()).toBytes();
        return Bytes.wrap(ByteBuffer.allocate(MARK.length + frame.length)
                .put(MARK)
                .put(frame)
                .array());
    }

    @Override
    public @Nullable Query queryOf(@Nullable Bytes stored) {
        if (stored == null || !hasStored(stored)) {
            return null;
        }
        FrameReader frame = FORMAT.reader(Arrays.copyOfRange(stored.get(), MARK.length, stored.get().length));
        return query(frame.bytes(), frame.bytes());
    }

    /** A query does not give the mapped key back, so the mapper runs again. */
    @Override
    public Mapped<Query> remap(StepRecord record, @Nullable Bytes stored) {
        return map(record);
    }

    @Override
    public List<Bytes> keysOf(Query query) {
        byte[] key = query.key();
        return !query.longestPrefix()
                ? List.of(Bytes.wrap(key))
                : IntStream.rangeClosed(0, Math.min(key.length, LONGEST_WATCHED))
                        .mapToObj(length -> Bytes.wrap(Arrays.copyOf(key, length)))
                        .toList();
    }

    @Override
    public Runnable watch(Consumer<Bytes> watcher) {
        return index.watch(watcher);
    }

    private Query query(byte[] key, byte[] at) {
        return new Query(
                key,
                join.settings().match() == Match.LONGEST_PREFIX,
                at,
                join.takesList() ? join.settings().maxMatches() : 1);
    }
}
