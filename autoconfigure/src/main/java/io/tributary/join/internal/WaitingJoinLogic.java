package io.tributary.join.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.lifecycle.Deadline;
import io.tributary.topology.internal.holding.HeldRecord;
import io.tributary.topology.internal.holding.HeldRecords;
import io.tributary.topology.internal.holding.HoldingStore;
import io.tributary.topology.internal.task.StepLogic;
import io.tributary.topology.internal.task.StepRecord;
import io.tributary.topology.internal.task.StepStats;
import io.tributary.topology.internal.task.StepTask;
import java.time.Duration;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** A join that holds a record until its row arrives or its deadline passes. */
final class WaitingJoinLogic implements StepLogic {

    private static final Duration INTERVAL = Duration.ofMillis(20);

    private final StepTask task;
    private final JoinLogic join;
    private final HeldRecords held;
    private final AwaitedRows awaited = new AwaitedRows();
    private final long waitMillis;
    private final int maxWaiting;

    WaitingJoinLogic(StepTask task, JoinLogic join, HoldingStore store, JoinSettings settings) {
        this.task = task;
        this.join = join;
        this.waitMillis = requireNonNull(settings.waitFor()).toMillis();
        this.maxWaiting = settings.maxWaiting();
        this.held = new HeldRecords(task, store, INTERVAL, this::releaseDue);
        task.onClose(join.rows().table().watch(awaited::rowArrived));
        held.restore(deadlineFromNow());
    }

    @Override
    public void process(StepRecord record) {
        JoinLogic.Mapped mapped = join.map(record);
        if (mapped == null) {
            return;
        }
        if (!held.blocks(record)) {
            Object found = join.lookUp(mapped.keyBytes());
            if (JoinLogic.isRow(found) || mapped.keyBytes() == null || waitMillis == 0) {
                join.end(mapped, found);
                return;
            }
        }
        held.hold(mapped.record(), deadlineFromNow(), join.storedKey(mapped));
        if (held.size() > maxWaiting) {
            HeldRecord oldest = requireNonNull(held.oldest());
            task.stats().events().add(StepStats.Event.EVICTED);
            Bytes row = join.canonicalKey(oldest.awaitedKey());
            release(oldest, row, join.lookUp(row));
        }
    }

    private void releaseDue(long now) {
        Deadline slice = task.timeSlice();
        while (!slice.hasPassed()) {
            HeldRecord record = nextToLookUp(now);
            if (record == null) {
                return;
            }
            Bytes row = join.canonicalKey(record.awaitedKey());
            awaited.add(record, row);
            Object found = join.lookUp(row);
            if (JoinLogic.isRow(found) || row == null || record.deadline() <= now) {
                release(record, row, found);
            }
        }
    }

    /** A record whose turn has come, whose row has been written, or whose deadline has passed. */
    private @Nullable HeldRecord nextToLookUp(long now) {
        HeldRecord record = held.pollNewlyFirst();
        if (record == null) {
            record = awaited.pollWoken();
        }
        HeldRecord oldest = held.oldest();
        return record == null && oldest != null && oldest.deadline() <= now ? oldest : record;
    }

    private void release(HeldRecord record, @Nullable Bytes row, @Nullable Object found) {
        awaited.remove(record, row);
        held.release(record, released -> join.end(join.remap(released, record.awaitedKey()), found));
    }

    private long deadlineFromNow() {
        return task.context().currentSystemTimeMs() + waitMillis;
    }
}
