package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.cluster.TopicLimit;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Keeps the table, and tells each group how a record changes it. Whatever can be wrong with a row fails here. */
final class RowsLogic implements StepLogic {

    private final StepTask task;
    private final RowReader reader;

    private final Grouping grouping;
    private final LoggedStore store;
    private final Sink changes;

    private final KeyValueStore<byte[], byte[]> rows;

    RowsLogic(StepTask task, RowReader reader, Grouping grouping, LoggedStore store, Sink changes) {
        this.task = task;
        this.reader = reader;

        this.grouping = grouping;
        this.store = store;
        this.changes = changes;

        this.rows = store.in(task.context());
    }

    /** A change of no rows has the group's current total given once more. */
    @Override
    public Outcome rebuild(StepRecord record) {
        send(requireNonNull(record.source().replay()).wanted().input(), null, null, record, HeaderSets.empty());
        task.passed();
        return Outcome.Ended.NOT_CALLED;
    }

    @Override
    public Outcome process(StepRecord record) {
        SourceRecord source = record.source();
        byte[] key = record.keyBytes();
        if (key == null) {
            reader.reportKeyless(source);
            task.drop(DropReason.NULL_KEY);
            return Outcome.Ended.NOT_CALLED;
        }
        Object row = reader.read(record, task);
        byte[] group = row == null ? null : grouping.of(record, row);
        Headers headers = Grouping.inherited(record);
        byte[] id = task.flow().hasClaims() ? source.origin().row() : new byte[0];
        byte[] storeKey = id.length == 0
                ? key
                : ByteBuffer.allocate(id.length + key.length).put(id).put(key).array();
        GroupedRow added = RecordFailure.guard(
                DeadLetterReason.UNWRITABLE_OUTPUT, () -> writable(storeKey, group, row, source, headers));
        replace(storeKey, added, record, headers);
        if (id.length > 0) {
            replace(key, null, record, headers); // as it was counted before rows with one key were told apart
        }
        if (row != null && group == null) {
            task.drop(DropReason.NULL_GROUP_KEY);
        } else {
            task.passed();
        }
        return row == null ? Outcome.Ended.NOT_CALLED : Outcome.Ended.RETURNED;
    }

    private void replace(byte[] key, @Nullable GroupedRow added, StepRecord record, Headers headers) {
        byte[] stored = rows.get(key);
        GroupedRow removed = stored == null ? null : GroupedRow.fromBytes(stored);
        if (added != null || removed != null) {
            rows.put(key, added == null ? null : added.toBytes());
        }
        boolean stays = added != null && removed != null && Arrays.equals(added.group(), removed.group());
        if (removed != null) {
            send(removed.group(), removed.row(), added != null && stays ? added.row() : null, record, headers);
        }
        if (added != null && !stays) {
            send(added.group(), null, added.row(), record, headers);
        }
    }

    /** A change holds two versions of a row, so each may take only half a record. */
    private @Nullable GroupedRow writable(
            byte[] key, byte @Nullable [] group, @Nullable Object row, SourceRecord source, Headers headers) {
        GroupedRow grouped = group == null ? null : new GroupedRow(group, reader.toStore(requireNonNull(row), source));
        byte[] stored = grouped == null ? null : store.checked(key, grouped.toBytes());
        TopicLimit.ofSize(changes.limit().maxBytes() / 2).check(changes.topic(), null, stored, headers);

        return grouped;
    }

    private void send(
            byte[] group, @Nullable CountedRow removed, @Nullable CountedRow added, StepRecord cause, Headers headers) {
        byte[] change = new RowChange(
                        removed,
                        added,
                        task.followers().exist()
                                ? cause.source().forOneOf(cause.source().copies())
                                : null)
                .toBytes();
        if (task.followers().exist() && !changes.limit().fits(group, change, headers)) {
            change = new RowChange(removed, added, cause.source().coordinates()).toBytes();
        }
        if (removed == null && added == null) {
            byte[] replay = change;
            RecordFailure.guard(
                    DeadLetterReason.UNWRITABLE_OUTPUT, () -> changes.record(group, replay, task.now(), headers));
        } else if (!changes.limit().fits(group, change, headers)) {
            change = new RowChange(removed, added, null).toBytes();
        }
        task.send(new CheckedRecord(
                changes,
                new Record<>(
                        group,
                        change,
                        changes.limit().accepts(cause.timestamp()) ? cause.timestamp() : task.now(),
                        headers)));
    }
}
