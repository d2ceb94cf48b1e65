package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stands before a step's logic in one task, and holds a record while it waits for something, while its call is in flight,
 * before a retry and during an outage. Everything here runs on the task's thread.
 */
final class Holder {

    /** A task with no more records than these is not the one that has used up the step's memory. */
    private static final int FEW = 400;

    private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(3);

    private final StepTask task;
    private final Attempts attempts;
    private final Holding holding;
    private final Outage outage;
    private final KeyOrder order;
    private final DueRecords due;
    private final HeldRecords records;
    private final @Nullable CallsInFlight calls;
    private final @Nullable Batches batches;
    private final @Nullable WaitingLogic waiting;
    private final Endings endings;
    private final Timer timer;
    private Deadline nextReport = Deadline.after(Duration.ZERO);

    Holder(StepTask task, Attempts attempts, Holding holding) {
        this.task = task;
        this.attempts = attempts;
        this.holding = holding;
        this.outage = holding.outage;
        this.waiting = attempts.logic() instanceof WaitingLogic logic ? logic : null;
        this.order = new KeyOrder(task.spec().calls(), task.spec().settings().maxWaiting());
        this.due = new DueRecords(order, waiting);
        task.onClose(outage.open());
        task.onClose(this::closed);
        this.records = new HeldRecords(task, holding, order);
        this.calls = holding.executor == null ? null : new CallsInFlight(task, holding.executor, outage);
        this.endings = new Endings(task, attempts, outage, due, records, calls);
        this.batches = (calls == null || task.spec().calls().batch() == 0)
                ? null
                : new Batches(task, attempts, due, records, calls, outage, endings);
        this.timer = task.newTimer(this::work);
        task.enlist(this);
        records.restore(endings.deadlineFromNow()).forEach(due::add);
        due.catchingUp = due.hasReady();
        setTimer();
    }

    void accept(StepRecord record) {
        boolean isDown = outage.isDown(task.now());
        due.catchingUp |= isDown;
        if (task.step().step().heldIn() == null && !order.hasKey(record.keyBytes())) {
            attempts.makeUntilEnded(
                    record); // the store is left from an earlier plan, and nothing asks for exactly-once
        } else if (!isDown && hasTurn(record)) {
            endings.settle(record, null, attempts.make(attempts.logic(), record), false);
        } else if (!isDown && waiting != null) {
            endings.settle(record, null, attempts.make(waiting::enqueue, record), false);
        } else {
            endings.queue(record);
        }
        if (order.waiting() > task.spec().settings().maxWaiting()
                || (order.waiting() > FEW && holding.memory.exceedsHalf())) {
            evict();
        }
        setTimer();
    }

    /** Records that wait for a row are evicted when there are too many, so they alone never pause the source. */
    boolean isFull() {
        return order.isFull() || (holding.memory.isFull() && order.size() - order.waiting() > FEW);
    }

    boolean isHalfFull() {
        return order.isHalfFull() || isFull();
    }

    boolean holds(byte[] key) {
        return order.hasKey(key);
    }

    boolean isOf(PlannedStep step) {
        return task.step().name().equals(step.name());
    }

    boolean follows(PlannedStep earlier) {
        return task.step().follows(earlier);
    }

    /** The elements of one record can be more work than a transaction has time for, so the late ones are left to the timer. */
    private boolean hasTurn(StepRecord record) {
        if (batches != null
                || order.hasKey(record.keyBytes())
                || (due.hasReady() && (due.catchingUp || calls != null))) {
            return false;
        }
        return calls != null
                ? calls.hasRoom()
                : record.source().origin().isNone()
                        || !task.thread().pace().batches.isOverdue();
    }

    private void evict() {
        task.stats().events().add(StepStats.Event.EVICTED);
        HeldRecord oldest = due.evict();
        if (outage.isDown() || calls != null) {
            due.ready(oldest);
        } else {
            resume(oldest, false);
        }
    }

    private @Nullable Duration work(Deadline slice) {
        int before = order.size();
        long now = task.now();
        while (!slice.hasPassed() && collectOne()) {
            /* Results come first, as they make room. */
        }
        due.advanceTo(now);
        // During an outage, looking for what records wait for might call the dependency, so it only serves to find a
        // probe.
        while (!slice.hasPassed()
                && task.mayRelease()
                && (resumeOne() || (!(outage.isDown() && due.hasReady()) && due.checkOne(now)))) {
            /* Each turn does one thing. */
        }
        due.catchingUp &= due.hasReady();
        outage.endIfNothingIsHeld();
        reportOldest();
        task.stats().setHotKey(this, outage.isDown() ? null : order.hottest());
        if (order.size() < before && calls == null) {
            // So that the results are not held back by a transaction or by linger.ms. Asked directly, Streams
            // would commit at once and then take fewer records, down to one a commit while records keep coming due.
            task.thread().pace().commitSoon(task.context()::commit);
        }
        Duration untilSweep = records.sources.sweep(now);
        return order.size() == 0 ? untilSweep : slice.hasPassed() ? Timer.AT_ONCE : patience();
    }

    private void reportOldest() {
        if (order.size() == 0 || nextReport.hasPassed()) {
            long patience = waiting == null ? 0 : waiting.patience().toMillis();
            task.stats()
                    .incidents()
                    .setOldestHeld(
                            this,
                            order.size() == 0
                                    ? List.of()
                                    : order.oldest(4).stream()
                                            .map(held -> new Incidents.Held(
                                                    held.deadline - patience,
                                                    Text.shown(requireNonNull(held.line.key())
                                                            .get()),
                                                    records.read(held).source().toString()))
                                            .toList());
            nextReport = order.size() == 0 ? nextReport : Deadline.after(BETWEEN_REPORTS);
        }
    }

    private void setTimer() {
        if (order.size() > 0 || records.sources.hasUnused()) {
            timer.within(patience());
        }
    }

    private Duration patience() {
        Duration tick = task.thread().clock().tick();
        if (batches != null
                && batches.canFillCall(order.size())
                && due.hasReady()
                && requireNonNull(calls).hasRoom()
                && !outage.isDown()) {
            return Timer.AT_ONCE;
        }
        Duration forCalls = calls == null ? null : calls.patience();
        return forCalls != null && forCalls.compareTo(tick) < 0 ? forCalls : tick;
    }

    private boolean collectOne() {
        if (batches != null && batches.endOne()) {
            return true;
        }
        AsyncCall ended = calls == null ? null : calls.poll();
        if (ended == null) {
            return false;
        }
        if (batches != null) {
            batches.collect(ended);
        } else if (ended.result().called()) {
            run(ended.call.record(), ended.held.get(0), record -> ended.owner.finish(ended), ended.isProbe);
        } else {
            due.ready(ended.held.get(0));
        }
        if (!ended.result().called()) {
            endings.endProbe(ended.isProbe, true);
        }
        return true;
    }

    private boolean resumeOne() {
        if (!due.hasReady() || (calls != null && !calls.hasRoom())) {
            return false;
        }
        if (!outage.isDown(task.now())) {
            boolean isDue = batches == null || batches.canFillCall(order.size()) || isFull() || batches.hasLingered();
            if (isDue) {
                resume(due.takeOldest(), false);
            }
            return isDue;
        }
        Outage.Probe probe = outage.takeProbe(due.hasUntried(), task.now());
        if (probe != null) {
            endings.ownsProbe = true;
            resume(probe == Outage.Probe.OLDEST ? due.takeOldest() : due.takeUntried(), true);
        }
        return probe != null;
    }

    private void resume(HeldRecord held, boolean isProbe) {
        if (batches != null) {
            batches.submit(held, isProbe);
            return;
        }
        WaitingLogic logic = waiting;
        run(records.read(held), held, logic == null ? attempts.logic() : record -> logic.resume(record, held), isProbe);
    }

    private void run(StepRecord record, HeldRecord held, StepLogic part, boolean isProbe) {
        task.thread().setWork(task.newWork(record.source(), null));
        endings.settle(record, held, attempts.make(part, record), isProbe);
    }

    private void closed() {
        task.stats().setHotKey(this, null);
        task.stats().incidents().setOldestHeld(this, List.of());

        outage.endIfNothingIsHeld();
    }
}
