package io.tributary.join.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.HeldRecord;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.WaitingLogic;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** A join that holds a record until its row arrives or its deadline passes. */
final class WaitingJoinLogic<Q> implements WaitingLogic {

    private final StepTask task;
    private final JoinLogic<Q> join;

    private final JoinSettings settings;
    private final AwaitedRows awaited = new AwaitedRows();

    WaitingJoinLogic(StepTask task, JoinLogic<Q> join, JoinSettings settings) {
        this.task = task;
        this.join = join;

        this.settings = settings;
        task.onClose(join.lookup().watch(awaited::rowArrived));
    }

    @Override
    public Duration patience() {
        return requireNonNull(settings.waitFor());
    }

    @Override
    public Outcome process(StepRecord record) {
        return joinOrWait(join.map(record), !patience().isZero());
    }

    @Override
    public Outcome enqueue(StepRecord record) {
        Lookup.Mapped<Q> mapped = join.map(record);
        return mapped.record().value() == null && !join.emitter().passes(record)
                ? join.end(mapped, null)
                : await(mapped);
    }

    @Override
    public Outcome resume(StepRecord record, HeldRecord held) {
        HeldRecord.Awaited known = held.awaited();
        return joinOrWait(
                known == null || known.key() == null
                        ? join.map(record)
                        : join.lookup().remap(task.codecs().decode(record), known.key()),
                held.deadline() > task.now());
    }

    @Override
    public void giveUp(StepTask same, StepRecord record, RecordFailure failure) {
        join.giveUp(same, record, failure);
    }

    @Override
    public boolean mustWait(HeldRecord held) {
        Q query = queryOf(held);
        awaited.add(held, keysOf(query));
        return join.lacksRow(query, join.lookUp(query, null));
    }

    @Override
    public @Nullable HeldRecord pollWoken() {
        // A row under the right key may still be of the wrong range.
        HeldRecord woken = awaited.pollWoken();
        while (woken != null && settings.at() != null && mustWait(woken)) {
            woken = awaited.pollWoken();
        }
        return woken;
    }

    @Override
    public void forget(HeldRecord held) {
        awaited.remove(held, keysOf(queryOf(held)));
    }

    private Outcome joinOrWait(Lookup.Mapped<Q> mapped, boolean mayWait) {
        Object found = join.lookUp(mapped.query(), mapped.key());
        return mayWait && join.lacksRow(mapped.query(), found) ? await(mapped) : join.end(mapped, found);
    }

    private Outcome await(Lookup.Mapped<Q> mapped) {
        return new Outcome.Wait(mapped.record(), join.lookup().toStored(mapped));
    }

    private @Nullable Q queryOf(HeldRecord held) {
        return join.lookup().queryOf(requireNonNull(held.awaited()).key());
    }

    private List<Bytes> keysOf(@Nullable Q query) {
        return query == null ? List.of() : join.lookup().keysOf(query);
    }
}
