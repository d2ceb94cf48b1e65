package io.tributary.join.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.topology.internal.holding.Awaiting;
import io.tributary.topology.internal.holding.HeldRecord;
import io.tributary.topology.internal.holding.Holder;
import io.tributary.topology.internal.records.StepRecord;
import io.tributary.topology.internal.task.StepTask;
import java.time.Duration;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** A join that holds a record until its row arrives or its deadline passes. */
final class WaitingJoinLogic implements Awaiting {

    private final StepTask task;
    private final JoinLogic join;
    private final Holder holder;
    private final JoinSettings settings;
    private final AwaitedRows awaited = new AwaitedRows();

    WaitingJoinLogic(StepTask task, JoinLogic join, Holder holder, JoinSettings settings) {
        this.task = task;
        this.join = join;
        this.holder = holder;
        this.settings = settings;
        task.onClose(join.rows().table().watch(awaited::rowArrived));
    }

    @Override
    public Duration patience() {
        return requireNonNull(settings.waitFor());
    }

    @Override
    public int maxWaiting() {
        return settings.maxWaiting();
    }

    @Override
    public void process(StepRecord record) {
        joinOrWait(join.map(record), !patience().isZero());
    }

    @Override
    public void enqueue(StepRecord record) {
        JoinLogic.Mapped mapped = join.map(record);
        if (mapped.record().value() == null && !join.emitter().passes(record)) {
            join.end(mapped, null);
        } else {
            holder.await(mapped.record(), join.storedKey(mapped));
        }
    }

    @Override
    public void resume(StepRecord record, HeldRecord held) {
        HeldRecord.Awaited known = held.awaited();
        joinOrWait(
                known == null ? join.map(record) : join.remap(task.decode(record), known.key()),
                held.deadline() > task.context().currentSystemTimeMs());
    }

    @Override
    public boolean mustWait(HeldRecord held) {
        Bytes row = rowOf(held);
        awaited.add(held, row);
        return join.lacksRow(row, join.lookUp(row));
    }

    @Override
    public @Nullable HeldRecord pollWoken() {
        return awaited.pollWoken();
    }

    @Override
    public void forget(HeldRecord held) {
        awaited.remove(held, rowOf(held));
    }

    private void joinOrWait(JoinLogic.Mapped mapped, boolean mayWait) {
        Object found = join.lookUp(mapped.keyBytes());
        if (mayWait && join.lacksRow(mapped.keyBytes(), found)) {
            holder.await(mapped.record(), join.storedKey(mapped));
        } else {
            join.end(mapped, found);
        }
    }

    private @Nullable Bytes rowOf(HeldRecord held) {
        return join.canonicalKey(requireNonNull(held.awaited()).key());
    }
}
