package io.tributary.view.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.Replay;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.internal.follow.Lookups;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** A view in one task. It keeps each row that comes in, and has it open while the steps work on it, so that it is stored once. */
final class ViewTask {

    /** Each record of the source lets one row run again in a step that is short of room, or a busy source would starve them. */
    private static final int MOST_CREDIT = 1_000;

    final ViewRows rows;

    private final View view;
    private final StepTask first;
    private final Upkeep upkeep;
    private final List<FollowingLogic> steps = new ArrayList<>();

    /** Whether new input can be run just to learn its lookups. A call on another thread would outlast such a run. */
    private final boolean canRehearse;

    private Consumer<StepRecord> runner = record -> {};
    private @Nullable ViewRow open;
    private boolean isRehearsing;
    private int credit;

    ViewTask(View view, StepTask first) {
        this.view = view;
        this.first = first;
        this.rows = new ViewRows(view, first);
        this.canRehearse = !view.callsOffThread();
        this.upkeep = new Upkeep(this, view, first);
    }

    void add(FollowingLogic step) {
        steps.add(step);
    }

    Consumer<StepRecord> intake(Consumer<StepRecord> ofFirstStep) {
        runner = ofFirstStep;
        return this::accept;
    }

    Duration behind() {
        return upkeep.behind();
    }

    /** Whether the steps must note their lookups, and give nothing. */
    boolean isRehearsing() {
        return isRehearsing;
    }

    /** Leaves a record's row for later if the tables are behind, and returns whether it has. */
    boolean postpones(StepRecord record) {
        return upkeep.awaitsTables()
                && with(record, row -> {
                    row.due |= row.input != null;
                    upkeep.suspect(row.id);
                    return row.input != null;
                });
    }

    /** Lets a step change the row of a record. If that has been held, changes to its tables may have passed unnoticed. */
    <T extends @Nullable Object> T with(StepRecord record, Function<ViewRow, T> work) {
        if (open != null) {
            return work.apply(open);
        }
        Bytes id = ViewRow.idOf(record);
        ViewRow row = rows.find(id);
        if (row == null) {
            row = new ViewRow(id, view.members.size(), Slot.EMPTY);
            row.gone = true;
        }
        open = row;
        T result;
        try {
            result = work.apply(row);
        } finally {
            open = null;
        }
        rows.save(row);
        if (row.due || isStale(row)) {
            upkeep.suspect(id);
        }
        return result;
    }

    private boolean isStale(ViewRow row) {
        try {
            return row.isStale(view.tables.followed());
        } catch (TableNotReadyException stoppingOrLoading) {
            return true;
        }
    }

    void retryFailuresLater() {
        upkeep.retryFailuresLater();
    }

    /** Whether a step holds a record of that row, or of another with its key. */
    boolean holds(Bytes id) {
        byte[] key = ViewRow.keyIn(id);
        for (FollowingLogic step : steps) {
            if (step.holds(key)) {
                return true;
            }
        }
        return false;
    }

    boolean hasRoom() {
        return !first.isStopping() && (credit > 0 || first.hasSpareRoom());
    }

    /** The bytes by which a row can grow. */
    long roomIn(ViewRow row) {
        return view.store.limit().maxBytes() - row.size();
    }

    /** @param isRerun whether the cause is other than the row's input */
    void run(ViewRow row, boolean isRerun) {
        if (row.input != null) {
            StepRecord record = view.inputs.fromBytes(row.id, row.input);
            credit = Math.max(0, credit - 1);
            row.rerun |= isRerun;
            row.due = false;
            first.takeIn(record);
            run(row, record);
        }
    }

    /** Whether a delete that the first step has come to is the row's latest record. */
    boolean isLatest(StepRecord delete, ViewRow row) {
        StepRecord latest = row.input == null ? null : view.inputs.fromBytes(row.id, row.input);
        return latest != null
                && (view.inputs.areSourceRecords()
                        ? latest.source().offset() == delete.source().offset()
                        : latest.value() == null);
    }

    private void accept(StepRecord record) {
        Replay replay = record.source().replay();
        Member replayed = replay == null ? null : view.member(replay.step());
        if (record.keyBytes() == null) {
            runner.accept(record);
            return;
        }
        Bytes id = ViewRow.idOf(record);
        ViewRow row = rows.find(id);
        if (replayed == null && first.isRebuilding(record)) {
            rebuild(row, record);
        } else if (replay == null || replayed == null) {
            take(
                    row != null
                            ? row
                            : new ViewRow(
                                    id,
                                    view.members.size(),
                                    record.timestamp() < rows.note().since() ? Slot.UNKNOWN : Slot.EMPTY),
                    record);
        } else if (row != null) {
            replay(row, record, replay, replayed);
        } else {
            first.drop(DropReason.UNCHANGED);
        }
    }

    /** A step behind the view is given the current result. A later version of the row may have had the same, and so not reached it. */
    private void rebuild(@Nullable ViewRow row, StepRecord ofLetter) {
        SourceRecord source = ofLetter.source();
        if (row == null || row.gone) {
            runner.accept(
                    ofLetter.withValue(null).withSource(view.inputs.areSourceRecords() ? source.asDelete() : source));
        } else if (row.input == null) {
            first.deadLetter(
                    ofLetter,
                    new RecordFailure(
                            DeadLetterReason.UNWRITABLE_OUTPUT,
                            "The latest version of the row could not be kept",
                            null,
                            null));
        } else {
            runner.accept(marked(view.inputs.fromBytes(row.id, row.input), source.replay()));
        }
    }

    private static StepRecord marked(StepRecord record, @Nullable Replay replay) {
        return record.withSource(record.source().with(record.source().origin(), replay));
    }

    /** The letter has been closed. What runs is the row as it is now, in all steps. */
    private void replay(ViewRow row, StepRecord ofLetter, Replay replay, Member failed) {
        Slot slot = row.slots[failed.number()];
        row.slots[failed.number()] = slot.withLetter(slot.letter(), 0);
        StepRecord record = row.input == null ? ofLetter : view.inputs.fromBytes(row.id, row.input);
        StepRecord marked =
                marked(record, new Replay(first.spec().name(), replay.attempts(), replay.forced(), replay.wanted()));
        if (row.input == null) {
            take(row, marked);
        } else {
            row.rerun = true;
            run(row, marked);
        }
    }

    private void take(ViewRow row, StepRecord record) {
        credit = Math.min(MOST_CREDIT, credit + 1);
        row.gone = false;
        row.rerun = false;
        row.due = false;
        try {
            keep(row, record);
        } catch (RecordFailure failure) {
            refuse(row, record, failure);
            return;
        }
        if (!upkeep.settles(row.id)) {
            run(row, record);
            return;
        }
        row.due = true;
        upkeep.touch(row.id);
        if (canRehearse && !holds(row.id)) {
            isRehearsing = true;
            try {
                run(row, record);
            } finally {
                isRehearsing = false;
            }
        } else {
            rows.save(row);
            first.drop(DropReason.POSTPONED);
        }
    }

    private void keep(ViewRow row, StepRecord record) {
        row.input = RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> view.inputs.toBytes(record));
        if (roomIn(row) < 0) {
            Arrays.setAll(
                    row.slots, number -> row.slots[number].withLookups(Lookups.NONE)); // they are about to be made anew
            requireRoom(row, 0);
        }
    }

    void requireRoom(ViewRow row, long more) {
        if (roomIn(row) < more) {
            throw new RecordFailure(
                    DeadLetterReason.UNWRITABLE_OUTPUT,
                    "The row takes " + (row.size() + more) + " bytes with its lookups, but the limit of '"
                            + view.store.changelog() + "' is "
                            + view.store.limit().maxBytes(),
                    null,
                    null);
        }
    }

    /** Its results stand, and follow nothing, as they must not go back to an earlier version of the row. */
    private void refuse(ViewRow row, StepRecord record, RecordFailure failure) {
        row.input = null;
        if (roomIn(row) < 0) {
            first.deadLetter(record, failure);
        } else {
            steps.get(0).fail(row, record, failure, null);
            rows.save(row);
        }
    }

    private void run(ViewRow row, StepRecord record) {
        open = row;
        try {
            runner.accept(record);
        } finally {
            open = null;
        }
        if (rows.save(row)) {
            upkeep.suspect(row.id);
        }
    }
}
