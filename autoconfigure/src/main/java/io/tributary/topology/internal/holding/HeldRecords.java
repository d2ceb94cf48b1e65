package io.tributary.topology.internal.holding;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.topology.internal.task.StepRecord;
import io.tributary.topology.internal.task.StepStats;
import io.tributary.topology.internal.task.StepTask;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The records that one step holds back in one stream task. A held record is in a changelogged store, so its source
 * offset can be committed, and later records with its key queue behind it. It is deleted and forwarded in one call,
 * which only a transaction makes atomic: a step that holds records must ask for exactly-once.
 *
 * <p>The step decides when a record may go. Everything here runs on the task's thread.
 */
public final class HeldRecords {

    private final StepTask task;
    private final HoldingStore holding;
    private final KeyValueStore<byte[], byte[]> store;
    private final Duration interval;
    private final LongConsumer releaseDue;
    private final KeyOrder order = new KeyOrder();
    private long nextNumber;
    private @Nullable Cancellable punctuator;

    /** While any record is held, {@code releaseDue} is given the wall-clock time at each interval. */
    public HeldRecords(StepTask task, HoldingStore holding, Duration interval, LongConsumer releaseDue) {
        this.task = task;
        this.holding = holding;
        this.store = holding.store().in(task.context());
        this.interval = interval;
        this.releaseDue = releaseDue;
        task.onClose(() -> {
            task.stats().events().add(StepStats.Event.SUSPENDED, order.size());
            task.stats().waiting().add(-order.size());
        });
    }

    /** Takes over what an earlier owner of the task left, with no deadline later than the one given. */
    public void restore(long latestDeadline) {
        try (KeyValueIterator<byte[], byte[]> all = store.all()) {
            all.forEachRemaining(entry -> {
                StoredRecord stored = StoredRecord.fromBytes(entry.value);
                nextNumber = ByteBuffer.wrap(entry.key).getLong();
                task.stats().events().add(StepStats.Event.RESUMED);
                enqueue(stored.source(), Math.min(stored.deadline(), latestDeadline), Bytes.wrap(stored.awaitedKey()));
            });
        }
    }

    /** Whether an earlier record with this one's key is held, so that this one must be held too. */
    public boolean blocks(StepRecord record) {
        return order.hasKey(Bytes.wrap(record.source().key()));
    }

    /** Throws a {@link RecordFailure} if the record cannot be stored. */
    public void hold(StepRecord record, long deadline, @Nullable Bytes awaitedKey) {
        byte[] stored = RecordFailure.guard(
                DeadLetterReason.UNWRITABLE_OUTPUT, () -> holding.encode(record, deadline, awaitedKey));
        store.put(storeKey(nextNumber), stored);
        enqueue(record.source(), deadline, awaitedKey);
    }

    public int size() {
        return order.size();
    }

    /** The record that has been held longest, which is necessarily the first of its key. */
    public @Nullable HeldRecord oldest() {
        return order.oldest();
    }

    /** A record that has become the first of its key. Each is returned once. */
    public @Nullable HeldRecord pollNewlyFirst() {
        return order.pollNewlyFirst();
    }

    /** Deletes a record that is the first of its key, and has it ended. A {@link RecordFailure} makes it a dead letter. */
    public void release(HeldRecord held, Consumer<StepRecord> end) {
        StoredRecord stored = StoredRecord.fromBytes(store.delete(storeKey(held.number())));
        order.remove(held);
        task.stats().waiting().decrement();
        try {
            end.accept(
                    task.decode(RecordFailure.guard(DeadLetterReason.UNREADABLE_RECORD, () -> holding.decode(stored))));
        } catch (RecordFailure failure) {
            task.deadLetter(stored.source(), failure);
        }
    }

    /** The punctuator runs only while something is held, since Streams commits after every punctuation. */
    private void enqueue(SourceRecord source, long deadline, @Nullable Bytes awaitedKey) {
        order.add(new HeldRecord(nextNumber++, deadline, Bytes.wrap(source.key()), awaitedKey));
        task.stats().waiting().increment();
        if (punctuator == null) {
            punctuator = task.schedule(interval, this::punctuate);
        }
    }

    private void punctuate(long now) {
        int before = order.size();
        releaseDue.accept(now);
        if (order.size() < before) {
            task.context().commit(); // so that the results are not held back by a transaction or by linger.ms
        }
        if (order.size() == 0 && punctuator != null) {
            punctuator.cancel();
            punctuator = null;
        }
    }

    private static byte[] storeKey(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }
}
