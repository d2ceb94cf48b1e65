package io.tributary.runtime.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.records.StepRecord;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The records that one step holds in one stream task. A held record is in a changelogged store, so its source offset can be
 * committed, and later records with its key queue behind it. It is forwarded and deleted in one call, which only a
 * transaction makes atomic: a step that holds records must ask for exactly-once.
 */
final class HeldRecords {

    private final StepStats stats;
    private final HoldingStore holding;
    private final KeyValueStore<byte[], byte[]> store;
    private final KeyOrder order;
    private final Consumer<HeldRecord> firstOfKey;

    /**
     * Where every record passes through the store, its keys are used again, or the changelog would keep a day's tombstones
     * for each restore to read. Such keys are negative; any other is the record's number.
     */
    private final @Nullable BitSet slots;

    private long nextNumber;

    /** Each record is given to {@code firstOfKey} once, when no earlier one has its key. */
    HeldRecords(StepTask task, HoldingStore holding, KeyOrder order, Consumer<HeldRecord> firstOfKey) {
        this.stats = task.stats();
        this.holding = holding;
        this.store = holding.store().in(task.context());
        this.order = order;
        this.firstOfKey = firstOfKey;
        this.slots = task.spec().calls().isOffThread() ? new BitSet() : null;
        task.onClose(() -> {
            stats.events().add(StepStats.Event.SUSPENDED, order.size());
            stats.waiting().add(-order.size());
        });
    }

    /** Takes over what an earlier owner of the task left, with no deadline later than the one given. */
    void restore(long latestDeadline) {
        List<HeldRecord> found = new ArrayList<>();
        try (KeyValueIterator<byte[], byte[]> all = store.all()) {
            all.forEachRemaining(entry -> {
                StoredRecord stored = StoredRecord.fromBytes(entry.value);
                long storeKey = ByteBuffer.wrap(entry.key).getLong();
                found.add(new HeldRecord(
                        storeKey < 0 ? stored.number() : storeKey,
                        storeKey,
                        entry.value.length,
                        order.lineOf(stored.key()),
                        Math.min(stored.deadline(), latestDeadline),
                        stored.awaited()));
            });
        }
        found.sort(HeldRecord.BY_AGE);
        stats.events().add(StepStats.Event.RESUMED, found.size());
        for (HeldRecord held : found) {
            if (add(held)) {
                firstOfKey.accept(held);
            }
        }
    }

    /** Throws a {@link RecordFailure} if the record cannot be stored. */
    void enqueue(StepRecord record, long deadline, HeldRecord.@Nullable Awaited awaited) {
        boolean isFirst = !order.hasKey(record.keyBytes());
        HeldRecord held = hold(record, deadline, awaited);
        if (isFirst) {
            firstOfKey.accept(held);
        }
    }

    /** As {@link #enqueue}, for a record that is the first of its key and whose turn the caller sees to. */
    HeldRecord hold(StepRecord record, long deadline, HeldRecord.@Nullable Awaited awaited) {
        long storeKey = slots == null ? nextNumber : ~(long) slots.nextClearBit(0);
        int size = write(storeKey, nextNumber, record, deadline, awaited);
        HeldRecord held =
                new HeldRecord(nextNumber, storeKey, size, order.lineOf(record.keyBytes()), deadline, awaited);
        add(held);
        return held;
    }

    void setAwaited(HeldRecord held, StepRecord record, HeldRecord.Awaited awaited) {
        write(held.storeKey, held.number, record, held.deadline, awaited);
        held.awaited = awaited;
    }

    StoredRecord read(HeldRecord held) {
        return StoredRecord.fromBytes(store.get(bytes(held.storeKey)));
    }

    StepRecord decode(StoredRecord stored) {
        return RecordFailure.guard(DeadLetterReason.UNREADABLE_RECORD, () -> holding.decode(stored));
    }

    /** Comes after the record has been forwarded, so that it stays if a later step stops the thread. */
    void remove(HeldRecord held) {
        store.put(bytes(held.storeKey), null);
        useSlot(held, false);
        stats.waiting().decrement();
        HeldRecord next = order.remove(held);
        if (next != null) {
            firstOfKey.accept(next);
        }
    }

    private int write(
            long storeKey, long number, StepRecord record, long deadline, HeldRecord.@Nullable Awaited awaited) {
        byte[] stored = RecordFailure.guard(
                DeadLetterReason.UNWRITABLE_OUTPUT,
                () -> holding.encode(record, deadline, awaited, storeKey < 0 ? number : -1));
        store.put(bytes(storeKey), stored);
        return stored.length;
    }

    private boolean add(HeldRecord held) {
        nextNumber = held.number + 1;
        useSlot(held, true);
        stats.waiting().increment();
        return order.add(held);
    }

    private void useSlot(HeldRecord held, boolean used) {
        if (slots != null && held.storeKey < 0) {
            slots.set((int) ~held.storeKey, used);
        }
    }

    private static byte[] bytes(long storeKey) {
        return ByteBuffer.allocate(Long.BYTES).putLong(storeKey).array();
    }
}
