package io.tributary.join.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.Text;
import io.tributary.join.JoinType;
import io.tributary.join.OnMiss;
import io.tributary.plan.internal.CallPolicy;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.table.UnreadableRowException;
import io.tributary.topology.internal.shape.Emitter;
import org.jspecify.annotations.Nullable;

/** The join of one record: map, look up, end. */
record JoinLogic<Q>(StepTask task, JoinSettings settings, Lookup<Q> lookup, JoinStep.Shape shape, Emitter emitter)
        implements StepLogic {

    @Override
    public Outcome process(StepRecord record) {
        Lookup.Mapped<Q> mapped = map(record);
        return end(mapped, lookUp(mapped.query(), mapped.key()));
    }

    /** A row that now matches none has no result, whatever its earlier version had. */
    @Override
    public void giveUp(StepTask same, StepRecord record, RecordFailure failure) {
        if (task.flow().isRows() && failure.reason() == DeadLetterReason.MISS && !task.isRebuilding(record)) {
            try {
                emitter.withdraw(task.codecs().decode(record), DropReason.MISS);
            } catch (RecordFailure unwritable) {
                failure.addSuppressed(unwritable);
            }
        }
        task.deadLetter(record, failure);
    }

    /** A delete has no mapped key. */
    Lookup.Mapped<Q> map(StepRecord arrived) {
        StepRecord record = task.codecs().decode(arrived);
        return record.value() == null ? new Lookup.Mapped<>(record, null, null) : lookup.map(record);
    }

    /** The row, null, or the {@link RecordFailure} that stands in its place. */
    @Nullable
    Object lookUp(@Nullable Q query, @Nullable Object mappedKey) {
        if (query == null) {
            return null;
        }
        try {
            // Asked twice, since the table may fall behind or catch up during the lookup.
            CallPolicy calls = task.spec().calls();
            Throwable before = lookup.outage(calls);
            requireCurrent(calls.sitsOutOutages() ? before : null, mappedKey);
            Object row = lookup.find(query, mappedKey);
            if (calls.sitsOutOutages() || row == null || lookup.choosesAmongRows()) {
                requireCurrent(before != null ? before : lookup.outage(calls), mappedKey);
            }
            return row;
        } catch (UnreadableRowException ex) {
            return new RecordFailure(DeadLetterReason.UNREADABLE_ROW, Text.line(ex.getMessage()), ex, mappedKey);
        } catch (RecordFailure ambiguousOrBehind) {
            return ambiguousOrBehind;
        }
    }

    /** A step that sits out outages holds all its records. Any other gives up those whose answer a missing row would change. */
    private void requireCurrent(@Nullable Throwable outage, @Nullable Object mappedKey) {
        if (outage != null) {
            throw new RecordFailure(
                    DeadLetterReason.UNREADABLE_ROW,
                    "The table '" + lookup.table().topic() + "' is behind: " + Text.cause(outage),
                    outage,
                    mappedKey);
        }
    }

    /** Whether a record is better off waiting. A row whose deserializer is down will not be written again, so that is probed. */
    boolean lacksRow(@Nullable Q query, @Nullable Object found) {
        return query != null
                && (found == null
                        || (found instanceof RecordFailure failure
                                && failure.reason() == DeadLetterReason.UNREADABLE_ROW
                                && !task.failures().isOutage(failure)));
    }

    Outcome end(Lookup.Mapped<Q> mapped, @Nullable Object found) {
        StepRecord record = mapped.record();
        if (record.value() == null) {
            return emitter.delete(record);
        }
        if (found instanceof RecordFailure failure) {
            throw failure;
        }
        task.stats().events().add(found != null ? StepStats.Event.HIT : StepStats.Event.MISS);
        Object key = mapped.key();
        if (found == null && key != null) {
            task.stats().incidents().missed(key, mapped.at());
        }
        if (found != null || settings.type() == JoinType.LEFT) {
            return new Outcome.Call(
                    record,
                    joiner -> emitter.collect(shape.apply(joiner, record.key(), mapped.key(), record.value(), found)),
                    result -> emitter.emit(record, result, StepRecord::withValue));
        }
        if (settings.follow()
                || settings.onMiss() == OnMiss.DROP
                || (task.flow().isRows() && mapped.key() == null && emitter.passes(record))) {
            emitter.discard(record, DropReason.MISS);
            return Outcome.Ended.NOT_CALLED;
        }
        String why = mapped.key() == null
                ? "The mapped key" + (settings.at() == null ? "" : " or " + settings.at()) + " is null"
                : "The table '" + lookup.table().topic() + "' has no row "
                        + (settings.at() == null
                                ? "for the mapped key"
                                : "that matches the record and is valid at its " + settings.at())
                        + lookup.table().missHint()
                        + (mapped.at() == null ? "" : JoinFinding.AT + Text.line(mapped.at()));
        throw new RecordFailure(DeadLetterReason.MISS, why, null, mapped.key());
    }
}
