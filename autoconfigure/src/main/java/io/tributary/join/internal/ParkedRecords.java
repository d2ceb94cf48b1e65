package io.tributary.join.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.serde.internal.Codec;
import io.tributary.topology.internal.Outlet;
import io.tributary.topology.internal.Parcel;
import io.tributary.topology.internal.PlannedStep;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepTask;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** A task's parked records, in a changelogged store, numbered in order of arrival. */
final class ParkedRecords {

    private final StepTask task;
    private final Layout layout;
    private final KeyValueStore<Long, byte[]> store;
    private long nextNumber;

    ParkedRecords(StepTask task, Layout layout) {
        this.task = task;
        this.layout = layout;
        this.store = task.context().getStateStore(layout.store());
    }

    /** Reads what an earlier owner of the task left. No deadline is later than {@code latest}. */
    void restore(long latest, Consumer<Ticket> each) {
        try (KeyValueIterator<Long, byte[]> all = store.all()) {
            all.forEachRemaining(entry -> {
                nextNumber = entry.key + 1;
                each.accept(ticket(entry.key, ParkedRecord.fromBytes(entry.value), latest));
            });
        }
    }

    Ticket park(Joining.Mapped mapped, long deadline) {
        Parcel parcel = mapped.parcel();
        Codec values = layout.values();
        Bytes mappedKey = mapped.keyBytes();
        ParkedRecord parked = RecordFailure.guard(
                DeadLetterReason.UNWRITABLE_OUTPUT,
                () -> new ParkedRecord(
                        deadline,
                        mappedKey == null ? null : mappedKey.get(),
                        parcel.origin(),
                        parcel.timestamp(),
                        parcel.headers(),
                        values == null ? null : values.encode(parcel.value())));
        byte[] bytes = RecordFailure.guard(
                DeadLetterReason.UNWRITABLE_OUTPUT,
                () -> layout.changelog().checked(new byte[Long.BYTES], parked.toBytes()));
        store.put(nextNumber, bytes);
        return ticket(nextNumber++, parked, deadline);
    }

    ParkedRecord take(Ticket ticket) {
        return ParkedRecord.fromBytes(store.delete(ticket.number));
    }

    /** The record as the join was given it. */
    Parcel unpack(ParkedRecord parked) {
        Codec values = layout.values();
        if (values == null) {
            return task.decode(new Parcel(
                    parked.origin(),
                    null,
                    null,
                    parked.timestamp(),
                    parked.origin().headers()));
        }
        Object value =
                requireNonNull(values.decode(parked.value()), "The record was parked when this join read a topic");
        return task.decode(new Parcel(parked.origin(), null, value, parked.timestamp(), parked.headers()));
    }

    private static Ticket ticket(long number, ParkedRecord parked, long latest) {
        return new Ticket(
                number,
                Math.min(parked.deadline(), latest),
                Bytes.wrap(parked.origin().key()),
                Bytes.wrap(parked.mappedKey()));
    }

    /** What all tasks of a join share. */
    record Layout(String store, Outlet changelog, @Nullable Codec values) {

        static Layout of(StepNode node) {
            String store = node.store("waiting");
            Outlet changelog = node.changelog(store);
            PlannedStep planned = node.planned();
            return new Layout(
                    store,
                    changelog,
                    planned.previous() == null
                            ? null
                            : node.codecs().stored(node.spec().toString(), changelog.topic(), planned.valueType()));
        }

        StoreBuilder<?> storeBuilder() {
            return Stores.keyValueStoreBuilder(
                    Stores.persistentKeyValueStore(store), Serdes.Long(), Serdes.ByteArray());
        }
    }
}
