package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.aggregate.TableAggregator;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.TopicLimit;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codec;
import io.tributary.topology.internal.DropReason;
import io.tributary.topology.internal.Outlet;
import io.tributary.topology.internal.Parcel;
import io.tributary.topology.internal.StepLogic;
import io.tributary.topology.internal.StepStats;
import io.tributary.topology.internal.StepTask;
import java.util.Arrays;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Keeps the table, and tells each group how a record changes it. Whatever can be wrong with a row fails here. */
final class RowKeeper implements StepLogic {

    private final StepTask task;
    private final Layout layout;
    private final KeyValueMapper<Object, Object, Object> grouper;
    private final TableAggregator<Object, Object, Object> aggregator;
    private final KeyValueStore<byte[], byte[]> rows;

    RowKeeper(StepTask task, Layout layout, KeyValueMapper<Object, Object, Object> grouper) {
        this.task = task;
        this.layout = layout;
        this.grouper = grouper;
        this.aggregator = Types.checked(task.bean());
        this.rows = task.context().getStateStore(layout.store());
    }

    @Override
    public void process(Parcel parcel) {
        Origin origin = parcel.origin();
        byte[] key = origin.key();
        if (key == null) {
            task.drop(DropReason.NULL_KEY);
            return;
        }
        // Without headers, as the row will have none when it is read again to be undone.
        Parcel decoded = task.decode(new Parcel(origin, null, null, parcel.timestamp(), HeaderSets.empty()));
        Object row = decoded.value();
        Object group = row == null ? null : task.attempt(() -> groupOf(decoded.key(), row));
        Headers headers = HeaderSets.copyOf(parcel.headers());
        HeaderSets.removeValueType(headers);
        headers.remove(HeaderSets.KEY_TYPE);
        GroupedRow added = RecordFailure.guard(
                DeadLetterReason.UNWRITABLE_OUTPUT, () -> writable(key, group, origin.value(), headers));

        byte[] stored = rows.get(key);
        GroupedRow removed = stored == null ? null : GroupedRow.fromBytes(stored);
        if (added != null || removed != null) {
            rows.put(key, added == null ? null : added.toBytes());
        }
        boolean stays = added != null && removed != null && Arrays.equals(added.group(), removed.group());
        if (removed != null) {
            send(
                    removed.group(),
                    new RowChange(removed.row(), added != null && stays ? added.row() : null),
                    parcel.timestamp(),
                    headers);
        }
        if (added != null && !stays) {
            send(added.group(), new RowChange(null, added.row()), parcel.timestamp(), headers);
        }
        if (row != null && group == null) {
            task.drop(DropReason.NULL_GROUP_KEY);
        } else {
            task.stats().events().add(StepStats.Event.OUT);
        }
    }

    private @Nullable Object groupOf(@Nullable Object key, Object row) {
        Object group = grouper.apply(key, row);
        if (group != null) {
            aggregator.check(row);
        }
        return group;
    }

    /** A change holds two versions of a row, so each may take only half a record. */
    private @Nullable GroupedRow writable(byte[] key, @Nullable Object group, byte @Nullable [] row, Headers headers) {
        byte[] groupBytes = layout.groups().encode(group);
        String topic = layout.changes().topic();
        TopicLimit.ofSize(layout.changes().limit().maxBytes() / 2)
                .check(topic, groupBytes, groupBytes == null ? null : row, headers);
        if (groupBytes == null) {
            return null;
        }
        GroupedRow grouped = new GroupedRow(groupBytes, requireNonNull(row));
        layout.changelog().checked(key, grouped.toBytes());
        return grouped;
    }

    private void send(byte[] group, RowChange change, long timestamp, Headers headers) {
        task.send(layout.changes(), new Record<>(group, change.toBytes(), timestamp, headers));
    }

    /** What all tasks of an aggregate share. */
    record Layout(String store, Outlet changelog, Outlet changes, Codec groups) {}
}
