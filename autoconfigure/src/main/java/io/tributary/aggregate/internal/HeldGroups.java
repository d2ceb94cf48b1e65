package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.Text;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.Timer;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands around the logic that changes totals. A change cannot be skipped, so a group whose change fails is held: that change and
 * all later ones wait in the store, in order, and are tried again from time to time and after each start.
 */
final class HeldGroups implements StepLogic {

    private static final Logger log = LoggerFactory.getLogger(HeldGroups.class);
    private static final StoredFormat LINE = new StoredFormat("held group", 1);
    private static final StoredFormat CHANGE = new StoredFormat("held change", 1);
    private static final byte[] FIRST_GROUP = {};
    private static final int PAGE = 200;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_IN_OUTAGE = Duration.ofSeconds(5);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

    private final StepTask task;
    private final TotalsStore store;
    private final StepLogic logic;
    private final Timer timer;
    private final Map<String, String> causes = new HashMap<>();
    private final Queue<byte[]> round = new ArrayDeque<>();
    private byte[] nextPage = FIRST_GROUP;
    private long count;
    private boolean metOutage;
    private Duration pause = FIRST_PAUSE;

    HeldGroups(StepTask task, TotalsStore store, StepLogic logic) {
        this.task = task;
        this.store = store;
        this.logic = logic;
        this.timer = task.newTimer(this::retry);
        task.onClose(() -> task.stats().setHeldGroups(this, null));
        while (turnPage()) {
            count += round.size();
            round.forEach(group -> name(group, requireNonNull(lineOf(group)).cause()));
            round.clear();
        }
        if (count > 0) {
            timer.within(pause);
        }
    }

    @Override
    public Outcome process(StepRecord record) {
        return joinsLine(record) ? Outcome.Ended.NOT_CALLED : logic.process(record);
    }

    /** For a change that a timer makes. */
    void submit(StepRecord record) {
        RecordFailure failure = joinsLine(record) ? null : task.attempt(logic, record);
        if (failure != null) {
            giveUp(task, record, failure);
        }
    }

    @Override
    public void giveUp(StepTask same, StepRecord record, RecordFailure failure) {
        byte[] group = requireNonNull(record.source().key());
        if (count++ < StepStats.HeldUp.NAMED) {
            log.error(
                    "{} holds the changes of the group {}, as one of them has failed. They go on once it succeeds; nothing is lost.",
                    task.spec(),
                    shown(group),
                    failure.getCause());
        }
        append(group, new Line(0, 0, Text.line(Text.cause(failure))), record);
        name(group, Text.line(Text.cause(failure)));
        pause = count == 1 ? FIRST_PAUSE : pause;
        boolean isOutage = task.failures().looksLikeOutage(failure);
        metOutage |= isOutage;
        timer.within(isOutage ? shorter(pause, LONGEST_IN_OUTAGE) : pause);
    }

    private boolean joinsLine(StepRecord record) {
        byte[] group = requireNonNull(record.source().key());
        Line line = count == 0 ? null : lineOf(group);
        if (line != null) {
            append(group, line, record);
        }
        return line != null;
    }

    private void append(byte[] group, Line line, StepRecord record) {
        FrameWriter change = CHANGE.writer();
        record.source().writeTo(change);
        store.put(TotalsStore.reserved('c', line.end(), group), change.toBytes());
        put(group, new Line(line.first(), line.end() + 1, line.cause()));
    }

    /** During an outage one group is tried in each pause, and each time another. */
    private @Nullable Duration retry(Deadline slice) {
        while (!round.isEmpty() || turnPage()) {
            if (slice.hasPassed() || !task.mayRelease()) {
                return slice.hasPassed() ? Timer.AT_ONCE : task.thread().clock().tick();
            }
            RecordFailure failure = tryFirst(round.element());
            if (failure != null && task.failures().looksLikeOutage(failure)) {
                metOutage = true;
                pause = shorter(pause.multipliedBy(2), LONGEST_IN_OUTAGE);
                return pause;
            }
        }
        // A round that has met an outage has just had its pause.
        pause = metOutage ? pause : shorter(pause.multipliedBy(2), LONGEST_PAUSE);
        boolean goesOn = metOutage;
        metOutage = false;
        return count == 0 ? null : goesOn ? Timer.AT_ONCE : pause;
    }

    /** Takes the group out of the round, unless it has succeeded and has more. */
    private @Nullable RecordFailure tryFirst(byte[] group) {
        Line line = requireNonNull(lineOf(group));
        byte[] key = TotalsStore.reserved('c', line.first(), group);
        RecordFailure failure = task.attempt(
                logic, StepRecord.of(SourceRecord.readFrom(CHANGE.reader(requireNonNull(store.get(key))))));
        if (failure != null) {
            round.remove();
            name(group, Text.line(Text.cause(failure)));
            return failure;
        }
        pause = FIRST_PAUSE;
        store.put(key, null);
        put(group, new Line(line.first() + 1, line.end(), line.cause()));
        if (line.first() + 1 == line.end()) {
            round.remove();
            count--;
            if (causes.remove(shown(group)) != null) {
                log.info("{} goes on with the group {}", task.spec(), shown(group));
            }
            report();
        }
        return null;
    }

    /** Returns false at the end of a round, and starts the next one from the beginning. */
    private boolean turnPage() {
        List<byte[]> groups = store.subjects('h', nextPage, PAGE);
        round.addAll(groups);
        byte[] last = groups.isEmpty() ? null : groups.get(groups.size() - 1);
        nextPage = last == null ? FIRST_GROUP : Arrays.copyOf(last, last.length + 1);
        return last != null;
    }

    private void name(byte[] group, String cause) {
        if (causes.size() < StepStats.HeldUp.NAMED || causes.containsKey(shown(group))) {
            causes.put(shown(group), cause);
        }
        report();
    }

    private void report() {
        task.stats().setHeldGroups(this, new StepStats.HeldUp(count, Map.copyOf(causes)));
    }

    private @Nullable Line lineOf(byte[] group) {
        byte[] stored = store.get(TotalsStore.reserved('h', 0, group));
        FrameReader frame = stored == null ? null : LINE.reader(stored);
        return frame == null ? null : new Line(frame.int64(), frame.int64(), frame.text());
    }

    private void put(byte[] group, Line line) {
        store.put(
                TotalsStore.reserved('h', 0, group),
                line.first() == line.end()
                        ? null
                        : LINE.writer()
                                .int64(line.first())
                                .int64(line.end())
                                .text(line.cause())
                                .toBytes());
    }

    private static String shown(byte[] group) {
        return Text.line(Text.shown(group));
    }

    private static Duration shorter(Duration one, Duration other) {
        return one.compareTo(other) < 0 ? one : other;
    }

    /** The numbers of a group's changes, from the first until before the end. */
    private record Line(long first, long end, String cause) {}
}
