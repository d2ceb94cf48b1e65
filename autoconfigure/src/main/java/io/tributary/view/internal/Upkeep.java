package io.tributary.view.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.lifecycle.Deadline;
import io.tributary.runtime.internal.Clock;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.Timer;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.internal.Table;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of one task that must run again, between its records. The rows of each change are one pass, and the passes take
 * turns row by row, so a large change does not hold up a small one. None of this is stored: the sweep with which a task opens compares
 * every row's lookups with the tables, and so finds what changed while the task was down.
 */
final class Upkeep {

    private static final int MOST_PASSES = 64;
    private static final int SWEPT_AT_ONCE = 256;
    private static final int BYTES_OF_A_NOTE = 128;
    private static final Duration BETWEEN_RETRIES = Duration.ofMinutes(1);

    private final ViewTask owner;
    private final View view;
    private final StepTask task;
    private final ViewRows rows;
    private final Changes changes;
    private final Settling settling;
    private final Timer timer;
    private final Deque<Pass> passes = new ArrayDeque<>();
    private final Set<Long> beingScanned = new HashSet<>();

    /** Rows that need a look once no step holds their key. */
    private final Map<Bytes, Deadline> suspects = new LinkedHashMap<>();

    /** For each table that the task's last owner used, whether it has got as far as that one's can have. */
    private final List<BooleanSupplier> awaited;

    private boolean isSweeping;

    /** When rows that have met a table which was behind are tried again, unless all catch up sooner; or null. */
    private @Nullable Deadline retryAt;

    private volatile @Nullable Deadline busySince;

    Upkeep(ViewTask owner, View view, StepTask task) {
        this.owner = owner;
        this.view = view;
        this.task = task;
        this.rows = owner.rows;
        this.settling = new Settling(view.settleMillis());
        this.changes = new Changes(rows::uses, () -> Math.min(mostNotes(), Math.max(1_000, rows.count())));
        this.awaited = view.tables.all().stream()
                .filter(table -> rows.note().tables().contains(table.topic()))
                .map(table -> table.progress().whenCurrent())
                .collect(Collectors.toCollection(ArrayList::new));
        task.onClose(view.tables.followed().watch(changes));
        if (!rows.isNew()) {
            changes.reloaded();
        }
        this.timer = task.newTimer(this::work);
        wake();
    }

    /** Whether a result could now be older than the last one. */
    boolean awaitsTables() {
        if (!awaited.isEmpty()) {
            awaited.removeIf(BooleanSupplier::getAsBoolean);
        }
        return !awaited.isEmpty();
    }

    /** With too many rows settling, the others go at once. */
    boolean settles(Bytes id) {
        return settling.isOn() && (settling.size() < mostNotes() || settling.has(id));
    }

    void retryFailuresLater() {
        retryAt = retryAt != null ? retryAt : Deadline.after(BETWEEN_RETRIES);
    }

    void touch(Bytes id) {
        settling.touch(id, task.now());
        wake();
    }

    void suspect(Bytes id) {
        if (suspects.size() < mostNotes()) {
            suspects.computeIfAbsent(id, unused -> Deadline.after(Duration.ZERO));
        } else {
            changes.reloaded();
        }
    }

    /** For any thread. */
    Duration behind() {
        return Stream.of(changes.oldest(), busySince)
                .filter(Objects::nonNull)
                .map(since -> Duration.ofNanos(Math.max(1, System.nanoTime() - since.nanos())))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** Only for the first step, since Kafka runs a timer as the processor that has set it. */
    private void wake() {
        timer.within(task.thread().clock().tick());
    }

    private long mostNotes() {
        return view.bytesForTask() / BYTES_OF_A_NOTE;
    }

    private Duration work(Deadline slice) {
        busySince = busySince != null ? busySince : changes.oldest();
        if (retryAt != null
                && (retryAt.hasPassed() || view.tables.all().stream().noneMatch(Table::isBehind))) {
            retryAt = null;
            changes.reloaded();
        }
        int unseen = suspects.size();
        try {
            for (boolean moved = !awaitsTables(); moved && !slice.hasPassed() && owner.hasRoom(); ) {
                moved = releaseOne();
                moved |= unseen-- > 0 && lookAtSuspect();
                moved |= beginPass();
                moved |= continuePass();
            }
        } catch (TableNotReadyException stoppingOrLoading) {
            changes.reloaded();
        }
        busySince = Stream.concat(
                        passes.stream().map(Pass::since),
                        suspects.values().stream().limit(1))
                .min(Comparator.comparingLong(Deadline::nanos))
                .orElse(null);
        Clock clock = task.thread().clock();
        return slice.hasPassed()
                ? Timer.AT_ONCE
                : behind().isZero() && settling.size() == 0 ? clock.idleTick() : clock.tick();
    }

    private boolean releaseOne() {
        Bytes id = settling.size() == 0 ? null : settling.release(task.now());
        ViewRow row = id == null ? null : rows.find(id);
        if (row != null) {
            owner.run(row, !row.due);
        }
        return id != null;
    }

    private boolean lookAtSuspect() {
        Bytes id = suspects.keySet().iterator().next();
        Deadline since = requireNonNull(suspects.remove(id));
        if (owner.holds(id)) {
            suspects.put(id, since);
        } else {
            look(id, row -> false);
        }
        return true;
    }

    private boolean beginPass() {
        if (!isSweeping) {
            if (rows.dependents.isWorthRebuilding()) {
                changes.reloaded();
            }
            Deadline since = changes.takeEverything();
            if (since != null) {
                beginSweep(since);
                return true;
            }
        }
        Map.Entry<Long, Deadline> change = passes.size() < MOST_PASSES ? changes.takeOtherThan(beingScanned) : null;
        if (change != null) {
            beingScanned.add(change.getKey());
            passes.addFirst(new Pass(
                    rows.dependents.of(change.getKey()),
                    row -> false,
                    () -> beingScanned.remove(change.getKey()),
                    change.getValue()));
        }
        return change != null;
    }

    /** It takes the place of all other passes. A failure gets another try, and with other code every row does. */
    private void beginSweep(Deadline since) {
        long code = view.code();
        boolean isOtherCode = code != rows.note().code();
        Deadline oldest = passes.stream()
                .map(Pass::since)
                .reduce(since, BinaryOperator.minBy(Comparator.comparingLong(Deadline::nanos)));
        rows.setNote(rows.note().withCode(isOtherCode ? 0 : code));
        rows.dependents.clear();
        passes.clear();
        beingScanned.clear();
        isSweeping = true;
        passes.add(new Pass(
                new Sweep(),
                row -> isOtherCode || row.hasLetter(),
                () -> {
                    rows.setNote(rows.note().withCode(code));
                    isSweeping = false;
                },
                oldest));
    }

    private boolean continuePass() {
        Pass pass = passes.peek();
        if (pass == null) {
            return false;
        }
        Bytes id = pass.ids().get();
        passes.remove();
        if (id == null) {
            pass.end().run();
        } else {
            passes.add(pass);
            look(id, pass.mustRun());
        }
        return true;
    }

    private void look(Bytes id, Predicate<ViewRow> mustRun) {
        ViewRow row = rows.find(id);
        if (row == null || row.input == null) {
            return;
        }
        boolean isForced = mustRun.test(row);
        boolean isStale = isForced || row.isStale(view.tables.followed());
        if (!isStale && (!row.due || settling.has(id))) {
            return;
        }
        if (owner.holds(id)) {
            row.due |= isForced;
            row.rerun |= isForced;
            rows.save(row);
            suspect(id);
        } else if (settles(id) && !isForced) {
            touch(id);
        } else {
            owner.run(row, isStale);
        }
    }

    /** @param ids gives null at the end */
    private record Pass(Supplier<@Nullable Bytes> ids, Predicate<ViewRow> mustRun, Runnable end, Deadline since) {}

    private final class Sweep implements Supplier<@Nullable Bytes> {
        private final Queue<Bytes> ahead = new ArrayDeque<>();
        private @Nullable Bytes last;

        @Override
        public @Nullable Bytes get() {
            if (ahead.isEmpty()) {
                ahead.addAll(rows.sweep(last, SWEPT_AT_ONCE));
            }
            last = ahead.poll();
            return last;
        }
    }
}
