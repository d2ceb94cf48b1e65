package io.tributary.runtime.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The records that one step holds in one stream task. A held record is in a changelogged store, so its source offset can be
 * committed, and later records with its key queue behind it. It is forwarded and deleted in one call, which only a
 * transaction makes atomic: a step that holds records must ask for exactly-once.
 */
final class HeldRecords {

    /** What a held record takes on the heap beside its key, wherever its bytes are. */
    private static final int OVERHEAD = 300;

    final SharedSources sources;
    private final StepStats stats;
    private final Holding holding;
    private final KeyValueStore<byte[], byte[]> store;
    private final KeyOrder order;

    /**
     * Where every record passes through the store, its keys are used again, or the changelog would keep a day's tombstones
     * for each restore to read. Such keys are negative; any other is the record's number.
     */
    private final @Nullable BitSet slots;

    private long nextNumber;
    private long heap;

    HeldRecords(StepTask task, Holding holding, KeyOrder order) {
        this.stats = task.stats();
        this.holding = holding;
        this.store = holding.store.in(task.context());
        this.order = order;
        this.sources = new SharedSources(holding.store, store, task::now);
        this.slots = holding.executor != null ? new BitSet() : null;
        task.onClose(() -> {
            stats.events().add(StepStats.Event.SUSPENDED, order.size());
            stats.held().add(-order.size());
            holding.memory.add(-heap);
        });
    }

    /** Takes over what an earlier owner of the task left, with no deadline later than the one given. Returns the first of each key. */
    List<HeldRecord> restore(long latestDeadline) {
        List<HeldRecord> found = new ArrayList<>();
        try (KeyValueIterator<byte[], byte[]> all = store.all()) {
            all.forEachRemaining(entry -> {
                if (entry.key.length == Long.BYTES) {
                    StoredRecord stored = StoredRecord.fromBytes(entry.value);
                    long storeKey = ByteBuffer.wrap(entry.key).getLong();
                    HeldRecord held = new HeldRecord(
                            storeKey < 0 ? stored.number() : storeKey,
                            storeKey,
                            entry.value.length,
                            order.lineOf(stored.key()),
                            Math.min(stored.deadline(), latestDeadline),
                            stored.awaited());
                    held.source = sources.retain(stored.sharedSource(), null);
                    found.add(held);
                } else {
                    sources.found(Bytes.wrap(entry.key));
                }
            });
        }
        found.sort(HeldRecord.BY_AGE);
        stats.events().add(StepStats.Event.RESUMED, found.size());
        found.removeIf(held -> !add(held).line.hasOnlyOne());
        return found;
    }

    /** Throws a {@link RecordFailure} if the record cannot be stored. */
    HeldRecord hold(StepRecord record, long deadline, HeldRecord.@Nullable Awaited awaited) {
        long storeKey = slots == null ? nextNumber : ~(long) slots.nextClearBit(0);
        Bytes shared = sources.keyFor(record.source());
        int size = write(storeKey, nextNumber, record, deadline, awaited, shared);
        HeldRecord held =
                new HeldRecord(nextNumber, storeKey, size, order.lineOf(record.keyBytes()), deadline, awaited);
        held.source = sources.retain(shared, record.source());
        return add(held);
    }

    boolean hasKey(byte @Nullable [] key) {
        return order.hasKey(key);
    }

    void setAwaited(HeldRecord held, StepRecord record, HeldRecord.Awaited awaited) {
        write(held.storeKey, held.number, record, held.deadline, awaited, held.source == null ? null : held.source.key);
        held.awaited = awaited;
    }

    /** The record as it arrived at the step, before the step decoded it. One that the step can no longer read fails when it does. */
    StepRecord read(HeldRecord held) {
        StoredRecord stored = StoredRecord.fromBytes(store.get(bytes(held.storeKey)));
        Codec values = holding.records.values();
        SourceRecord source = sources.complete(stored.source(), held.source);
        return values == null ? StepRecord.of(source) : stored.toRecord(values).withSource(source);
    }

    /** Comes after the record has been forwarded, so that it stays if a later step stops the thread. */
    void remove(HeldRecord held) {
        store.put(bytes(held.storeKey), null);
        sources.release(held.source);
        count(held, -1);
        order.remove(held);
    }

    private int write(
            long storeKey,
            long number,
            StepRecord record,
            long deadline,
            HeldRecord.@Nullable Awaited awaited,
            @Nullable Bytes shared) {
        byte[] key = bytes(storeKey);
        byte[] stored = RecordFailure.guard(
                DeadLetterReason.UNWRITABLE_OUTPUT,
                () -> holding.store.checked(
                        key,
                        StoredRecord.of(
                                        shared == null
                                                ? record
                                                : record.withSource(SharedSources.stub(record.source())),
                                        holding.records.values(),
                                        deadline,
                                        awaited,
                                        storeKey < 0 ? number : -1,
                                        shared)
                                .toBytes()));
        store.put(key, stored);
        return stored.length;
    }

    private HeldRecord add(HeldRecord held) {
        nextNumber = held.number + 1;
        count(held, 1);
        order.add(held);
        return held;
    }

    private void count(HeldRecord held, int sign) {
        if (slots != null && held.storeKey < 0) {
            slots.set((int) ~held.storeKey, sign > 0);
        }
        stats.held().add(sign);
        long bytes = (long) sign * (OVERHEAD + held.line.keyBytes());
        heap += bytes;
        holding.memory.add(bytes);
    }

    private static byte[] bytes(long storeKey) {
        return ByteBuffer.allocate(Long.BYTES).putLong(storeKey).array();
    }
}
