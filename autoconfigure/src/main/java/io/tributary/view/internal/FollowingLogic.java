package io.tributary.view.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.Digests;
import io.tributary.plan.internal.Output;
import io.tributary.replay.internal.Supersessions;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.UnreadableRowException;
import io.tributary.table.internal.follow.FollowedTables;
import io.tributary.table.internal.follow.Lookups;
import io.tributary.table.internal.follow.NotedLookups;
import io.tributary.topology.internal.rows.ProducedKeys;
import io.tributary.topology.internal.shape.Emitter;
import io.tributary.topology.internal.shape.Publisher;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Runs the logic of one of a view's steps, and notes in each row what it has looked up and how it has ended. */
final class FollowingLogic implements StepLogic, Publisher {

    private final Member member;
    private final StepTask task;
    private final ViewTask view;
    private final FollowedTables tables;
    private final Predicate<String> feedsItself;
    private final StepLogic logic;
    private final Audience audience;
    private final Sink closings;

    /** By key, as the records with one key are tried one after another. */
    private final Map<Bytes, Attempt> attempts = new HashMap<>();

    FollowingLogic(Member member, StepTask task, Emitter plain, BiFunction<StepTask, Emitter, StepLogic> logic) {
        this.member = member;
        this.task = task;
        this.view = member.view().in(task, member);
        this.tables = member.view().tables.followed();
        this.feedsItself = member.feedsItself();
        this.audience = new Audience(member, task, plain.outputs());
        this.closings = member.node().sink(Output.CLOSED_LETTERS.name());
        this.logic = logic.apply(task, plain.through(this));
        view.add(this);
    }

    @Override
    public Consumer<StepRecord> intake(Consumer<StepRecord> runner) {
        return member.isFirst() ? view.intake(runner) : runner;
    }

    @Override
    public Outcome process(StepRecord record) {
        if (record.keyBytes() == null) {
            throw new RecordFailure(
                    DeadLetterReason.UNREADABLE_RECORD,
                    "The record has no key, so it is no row that a view could keep",
                    null,
                    null);
        }
        if (view.postpones(record)) {
            task.drop(DropReason.POSTPONED);
            return Outcome.Ended.NOT_CALLED;
        }
        NotedLookups noted = new NotedLookups(feedsItself);
        attempts.put(Bytes.wrap(record.keyBytes()), new Attempt(record.source(), noted));
        return noting(record, noted, () -> {});
    }

    /** A later step that is so given another result than the view's last one must be given the next, whatever that is. */
    @Override
    public Outcome rebuild(StepRecord record) {
        NotedLookups noted = new NotedLookups(feedsItself);
        return record.keyBytes() == null
                ? process(record)
                : noting(
                        record,
                        noted,
                        () -> view.with(record, row -> {
                            if (row.input != null
                                    && (row.due
                                            || row.hasLetter()
                                            || !row.slots[member.number()]
                                                    .lookups()
                                                    .foundTheSameAs(noted.end(Integer.MAX_VALUE)))) {
                                Arrays.setAll(row.slots, number -> row.slots[number].withUnknownResults());
                                row.due = true;
                                row.rerun = true;
                            }
                            return row;
                        }));
    }

    @Override
    public @Nullable DropReason publish(
            StepRecord input, ProducedKeys.Change change, @Nullable DropReason dropped, boolean isEmpty) {
        Bytes key = Bytes.wrap(input.keyBytes());
        NotedLookups noted = requireNonNull(attempts.get(key)).noted();
        noted.requireFollowable();
        Lookups lookups = noted.end(Integer.MAX_VALUE);
        return view.with(input, row -> {
            Slot before = row.slots[member.number()];
            Audience.News news = view.isRehearsing() ? null : audience.compare(change, before, row.rerun);
            // A row without input has failed since this record came.
            boolean keepsLetter = news == null || (row.input == null && !row.gone);
            Slot after = new Slot(
                    lookups,
                    news == null ? before.results() : news.digests(),
                    dropped == DropReason.MISS,
                    keepsLetter ? before.letter() : 0,
                    before.cause());
            view.requireRoom(row, after.size() - before.size());
            attempts.remove(key);
            row.slots[member.number()] = after;
            row.gone |= member.isFirst()
                    && input.value() == null
                    && dropped != DropReason.NULL_VALUE
                    && view.isLatest(input, row);
            if (!keepsLetter) {
                close(before.letter());
            }
            if (news != null) {
                audience.tell(news, isEmpty ? input : null);
            }
            audience.continueView(change);
            return news == null ? DropReason.POSTPONED : news.isEmpty() ? DropReason.UNCHANGED : null;
        });
    }

    @Override
    public void giveUp(StepTask same, StepRecord record, RecordFailure failure) {
        if (record.keyBytes() == null || task.isRebuilding(record)) {
            task.deadLetter(record, failure);
            return;
        }
        Bytes key = Bytes.wrap(record.keyBytes());
        Attempt attempt = attempts.get(key);
        NotedLookups noted = attempt != null && attempt.isOf(record) ? attempt.noted() : null;
        if (noted != null || !holds(key.get())) {
            attempts.remove(key);
        }
        view.with(record, row -> {
            // One that could not even be held behind an earlier version must come again after that.
            row.due |= noted == null && holds(key.get());
            fail(row, record, failure, noted);
            return row;
        });
        if (hasMetLaggingTable(failure)) {
            view.retryFailuresLater();
        }
    }

    boolean holds(byte[] key) {
        return task.holds(key);
    }

    /** The results stand. The row runs again when what it had looked up by then changes, and has one open letter till it succeeds. */
    void fail(ViewRow row, StepRecord record, RecordFailure failure, @Nullable NotedLookups noted) {
        for (Member later : member.view().members) {
            if (later.isBehind(member)) {
                Slot slot = row.slots[later.number()].withLookups(Lookups.NONE);
                close(view.isRehearsing() ? 0 : slot.letter());
                row.slots[later.number()] = view.isRehearsing() ? slot : slot.withLetter(0, 0);
            }
        }
        row.slots[member.number()] = row.slots[member.number()].withLookups(Lookups.NONE);
        Slot slot = row.slots[member.number()].withLookups(
                noted == null ? Lookups.NONE : noted.end((int) Math.max(0, view.roomIn(row))));
        long cause = Digests.of(record.source() + " " + failure.reason() + " " + failure.getMessage());
        if (view.isRehearsing() || (slot.letter() != 0 && slot.cause() == cause)) {
            task.drop(view.isRehearsing() ? DropReason.POSTPONED : DropReason.UNCHANGED);
        } else {
            close(slot.letter());
            slot = slot.withLetter(Supersessions.newToken(), cause);
            task.deadLetter(record, failure.withToken(slot.letter()));
        }
        row.slots[member.number()] = slot;
    }

    /** @param ended is run once all lookups have been made */
    private Outcome noting(StepRecord record, NotedLookups noted, Runnable ended) {
        Outcome outcome = tables.noting(noted, () -> logic.process(record));
        if (!(outcome instanceof Outcome.Call call)) {
            ended.run();
            return outcome;
        }
        return new Outcome.Call(
                call.record(),
                bean -> tables.noting(noted, () -> call.code().apply(bean)),
                result -> tables.noting(noted, () -> {
                    ended.run();
                    call.end().accept(result);
                    return noted;
                }));
    }

    /** Such a table refuses a lookup before that is noted, and no one row's change tells that it has caught up. */
    private static boolean hasMetLaggingTable(RecordFailure failure) {
        return (failure.reason() == DeadLetterReason.UNREADABLE_ROW
                        && !(failure.getCause() instanceof UnreadableRowException))
                || Stream.iterate(failure.getCause(), Objects::nonNull, Throwable::getCause)
                        .limit(10)
                        .anyMatch(TableNotReadyException.class::isInstance);
    }

    private void close(long letter) {
        if (letter != 0) {
            task.send(new CheckedRecord(closings, Supersessions.note(letter, task.now())));
        }
    }

    private record Attempt(SourceRecord source, NotedLookups noted) {

        /** Two versions of a row can have one source record, but never one instance of it. */
        @SuppressWarnings("ReferenceEquality")
        boolean isOf(StepRecord record) {
            return source == record.source();
        }
    }
}
