package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Stands before a step's logic in one task, and holds a record while it waits for something, while its call is in flight,
 * and during an outage. When a held record's turn comes, the logic is run on it from the start, so the logic must have no
 * effect before its last chance to fail. Everything here runs on the task's thread.
 */
public final class Holder implements StepLogic, Caller {

    private final StepTask task;
    private final Outage outage;
    private final KeyOrder order = new KeyOrder();
    private final Turns turns = new Turns(order);
    private final HeldRecords held;
    private final @Nullable CallsInFlight calls;
    private final Wakeups wakeups;
    private final StepLogic logic;
    private final @Nullable WaitingLogic awaiting;

    /** The record that the logic is running on, once it is held. */
    private @Nullable HeldRecord current;

    private boolean currentStays;
    private boolean probing;

    /** Whether this task has the step's one probe under way. */
    private boolean ownsProbe;

    /** After an outage, new records queue until the held ones are out, which keeps the order of the source. */
    private boolean catchingUp;

    Holder(StepTask task, Holding holding, BiFunction<StepTask, Holder, StepLogic> createLogic) {
        this.task = task;
        this.outage = holding.outage;
        task.onClose(outage.open());
        task.onClose(this::closed);
        this.held = new HeldRecords(task, holding.store, order, this::firstOfKey);
        this.calls = holding.executor == null ? null : new CallsInFlight(task, holding.executor, outage);
        this.wakeups = new Wakeups(task, holding.input, order, calls, this::wakeUp);
        this.logic = createLogic.apply(task, this);
        this.awaiting = logic instanceof WaitingLogic one ? one : null;
        held.restore(deadlineFromNow());
        catchingUp = turns.hasReady();
        wakeups.update();
    }

    /** The caller for a step's logic to use. */
    public Caller caller() {
        return calls == null ? Caller.onThread(task) : this;
    }

    @Override
    public void process(StepRecord record) {
        boolean isDown = outage.isDown(now());
        catchingUp |= isDown;
        boolean hasTurn = !order.hasKey(record.keyBytes())
                && !(catchingUp && turns.hasReady())
                && (calls == null || (calls.hasRoom() && !turns.hasReady()));
        WaitingLogic waits = awaiting;
        if (isDown || (!hasTurn && waits == null)) {
            held.enqueue(record, deadlineFromNow(), null);
        } else {
            attempt(null, () -> record, hasTurn || waits == null ? logic::process : waits::enqueue);
        }
        if (waits != null && order.waiting() > waits.maxWaiting()) {
            evict(waits);
        }
        wakeups.update();
    }

    @Override
    public void failed(StepRecord record, RecordFailure failure) {
        logic.failed(record, failure);
    }

    @Override
    public void call(StepRecord record, Function<Object, @Nullable Object> code, Consumer<@Nullable Object> end) {
        requireNonNull(calls).submit(keep(record), record, probing, code, end);
    }

    /** Holds the record until what it waits for has come. As {@link #call}, it must be the last thing that the logic does. */
    public void await(StepRecord record, @Nullable Bytes key) {
        HeldRecord.Awaited awaited = new HeldRecord.Awaited(key);
        HeldRecord already = current;
        if (already == null) {
            held.enqueue(record, deadlineFromNow(), awaited);
        } else {
            held.setAwaited(already, record, awaited);
            turns.await(already);
        }
        currentStays = true;
    }

    private void firstOfKey(HeldRecord record) {
        if (awaiting != null && record.awaited != null) {
            turns.await(record);
        } else {
            turns.ready(record);
        }
    }

    private void evict(WaitingLogic waits) {
        task.stats().events().add(StepStats.Event.EVICTED);
        HeldRecord oldest = turns.evict(waits);
        if (outage.isDown() || calls != null) {
            turns.ready(oldest);
        } else {
            resume(oldest);
        }
    }

    private void wakeUp(long now) {
        int before = order.size();
        Deadline slice = task.timeSlice();
        while (!slice.hasPassed() && collectOne()) {
            /* Results come first, as they make room. */
        }
        turns.advanceTo(now);
        while (!slice.hasPassed() && wakeups.mayRelease() && (resumeOne() || checkOne(now))) {
            /* Each turn does one thing. */
        }
        catchingUp &= turns.hasReady();
        outage.endIfNothingIsHeld();
        wakeups.update();
        if (order.size() < before && calls == null) {
            // So that the results are not held back by a transaction or by linger.ms. Asked directly, Streams
            // would commit at once and then take fewer records, down to one a commit while records keep coming due.
            task.thread().commitSoon(task.context()::commit);
        }
    }

    private boolean collectOne() {
        CallsInFlight.Call call = calls == null ? null : calls.poll();
        if (call == null) {
            return false;
        }
        if (call.wasCalled()) {
            task.workOn(call.record.source());
            probing = call.isProbe;
            attempt(call.held, () -> call.record, record -> {
                call.finish();
                task.succeeded();
            });
        } else {
            turns.ready(call.held);
            if (call.isProbe) {
                endProbe(false);
            }
        }
        return true;
    }

    private boolean resumeOne() {
        if (!turns.hasReady() || (calls != null && !calls.hasRoom())) {
            return false;
        }
        if (!outage.isDown(now())) {
            resume(turns.takeOldest());
            return true;
        }
        Outage.Probe probe = outage.takeProbe(turns.hasUntried(), now());
        if (probe != null) {
            probing = true;
            ownsProbe = true;
            resume(probe == Outage.Probe.OLDEST ? turns.takeOldest() : turns.takeUntried());
        }
        return probe != null;
    }

    /** During an outage, looking for what records wait for might call the dependency, so it only serves to find a probe. */
    private boolean checkOne(long now) {
        return awaiting != null && !(outage.isDown() && turns.hasReady()) && turns.checkOne(awaiting, now);
    }

    private void resume(HeldRecord record) {
        StoredRecord stored = held.read(record);
        task.workOn(stored.source());
        attempt(record, () -> held.decode(stored), decoded -> {
            task.failures().overlong().check(stored.source());
            if (awaiting != null) {
                awaiting.resume(decoded, record);
            } else {
                logic.process(decoded);
            }
        });
    }

    /** Runs the logic, and then ends the record, unless the logic or a failure has it held. */
    private void attempt(@Nullable HeldRecord record, Supplier<StepRecord> input, Consumer<StepRecord> work) {
        current = record;
        currentStays = false;
        long successes = task.successes();
        StepRecord decoded = null;
        boolean isOutage = false;
        try {
            decoded = input.get();
            work.accept(decoded);
            if (task.successes() > successes) {
                outage.succeeded(probing);
            }
        } catch (RecordFailure failure) {
            isOutage = task.failures().isOutage(failure);
            retryOrFail(
                    decoded != null
                            ? decoded
                            : StepRecord.of(held.read(requireNonNull(record)).source()),
                    failure,
                    isOutage);
        }
        if (probing && (calls == null || !calls.isProbing())) {
            endProbe(isOutage);
        }
        probing = false;
        if (current != null && !currentStays) {
            held.remove(current);
        }
    }

    private void retryOrFail(StepRecord record, RecordFailure failure, boolean isOutage) {
        Setbacks setbacks = current != null && current.setbacks != null ? current.setbacks : new Setbacks();
        boolean retriesHere = calls != null && current != null && failure.reason() == DeadLetterReason.STEP_FAILED;
        long pause = isOutage
                ? setbacks.afterOutage(outage, failure, now())
                : retriesHere ? setbacks.afterFailure(task.spec().settings().retry()) : Setbacks.GIVE_UP;
        currentStays = false;
        if (pause == Setbacks.GIVE_UP) {
            task.fail(record, failure, logic);
            return;
        }
        task.failures().overlong().excuse(record.source());
        catchingUp |= isOutage;
        try {
            boolean isBehindOthers = current == null && order.hasKey(record.keyBytes());
            HeldRecord kept = keep(record);
            kept.setbacks = setbacks;
            if (!isBehindOthers) {
                turns.readyAt(kept, now() + pause);
                turns.advanceTo(now());
            }
        } catch (RecordFailure cannotBeHeld) {
            task.fail(record, cannotBeHeld, logic);
        }
    }

    private HeldRecord keep(StepRecord record) {
        HeldRecord kept = current != null ? current : held.hold(record, deadlineFromNow(), null);
        current = kept;
        currentStays = true;
        return kept;
    }

    private void endProbe(boolean failed) {
        ownsProbe = false;
        outage.probeEnded(failed, now());
    }

    private void closed() {
        if (ownsProbe) {
            outage.probeEnded(false, 0);
        }
        outage.endIfNothingIsHeld();
    }

    private long deadlineFromNow() {
        return awaiting == null ? now() : now() + awaiting.patience().toMillis();
    }

    private long now() {
        return task.now();
    }
}
