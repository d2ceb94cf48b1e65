package io.tributary.runtime.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.StartupException;
import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The calls that one task has handed to its step's executor, and not collected yet. */
final class CallsInFlight {

    private static final Duration RELAXED = Duration.ofMillis(10);

    final BeanPool beans;
    private final StepTask task;
    private final CallExecutor executor;
    private final Outage outage;

    /** Each with the time at which it was handed over. */
    private final Map<AsyncCall, Long> pending = new ConcurrentHashMap<>();

    private final Queue<AsyncCall> ended = new ConcurrentLinkedQueue<>();
    private Deadline brisk = Deadline.after(Duration.ZERO);
    private Deadline nextCheck = Deadline.after(Duration.ZERO);

    CallsInFlight(StepTask task, CallExecutor executor, Outage outage) {
        this.task = task;
        this.executor = executor;
        this.outage = outage;
        this.beans = new BeanPool(task.beans(), task.spec().name());
        executor.openTask();
        task.onClose(this::close);
    }

    int partition() {
        return task.context().taskId().partition();
    }

    boolean hasRoom() {
        return pending.size() < executor.capacityOfTask();
    }

    boolean hasFreeThread() {
        return pending.size() < executor.threadsOfTask();
    }

    /** How soon the task should collect again, or null if there is nothing to wait for. */
    @Nullable
    Duration patience() {
        return pending.isEmpty() ? null : !ended.isEmpty() || !brisk.hasPassed() ? Timer.AT_ONCE : RELAXED;
    }

    void submit(List<HeldRecord> held, Outcome.Call call, boolean isProbe) {
        AsyncCall async = new AsyncCall(
                held, call, isProbe, this, task.newWork(call.record().source(), null));
        if (pending.isEmpty()) {
            executor.tasksWithCalls.incrementAndGet();
        }
        pending.put(async, task.now());
        executor.submit(async);
    }

    /** A call that has ended or has run out of time. */
    @Nullable
    AsyncCall poll() {
        if (task.spec().calls().timeout() != null && nextCheck.hasPassed()) {
            nextCheck = Deadline.after(RELAXED);
            executor.enforceLimits();
        }
        AsyncCall call = ended.poll();
        if (call != null) {
            forget(call);
            brisk = Deadline.after(RELAXED.multipliedBy(10));
        }
        return call;
    }

    /** Hands the result to the step's logic. */
    Outcome finish(AsyncCall call) {
        call.call.end().accept(valueOf(call));
        return Outcome.Ended.RETURNED;
    }

    /** Throws a failure as that of a call on this thread would be. */
    @Nullable
    Object valueOf(AsyncCall call) {
        Throwable failure = call.result().failure();
        if (failure instanceof StartupException setup && !task.failures().isOutage(setup)) {
            throw setup; // a hook that cannot be set up is not the record's fault
        }
        if (failure != null) {
            throw RecordFailure.of(DeadLetterReason.STEP_FAILED, failure);
        }
        return call.result().value();
    }

    /** This and the next two run on other threads. */
    boolean mayBegin(AsyncCall call) {
        return !task.thread().isDraining() && (call.isProbe || !outage.isDown());
    }

    @Nullable
    Object invoke(Outcome.Call call, Object bean) {
        return task.tracing().call(call, bean);
    }

    /** An outage is declared from here, or the calls that are prepared would all fail before the stream thread knew. */
    void ended(AsyncCall call) {
        Throwable failure = call.result().failure();
        Long submitted = pending.get(call);
        if (failure != null
                && submitted != null
                && call.held.get(0).retries == null
                && task.failures().isOutage(failure)) {
            outage.begin(failure, submitted + call.runningFor().toMillis());
        }
        ended.add(call);
    }

    private void forget(AsyncCall call) {
        if (pending.remove(call) != null && pending.isEmpty()) {
            executor.tasksWithCalls.decrementAndGet();
        }
    }

    private void close() {
        for (AsyncCall call : pending.keySet()) {
            call.discard();
            forget(call);
        }
        executor.closeTask(this);
    }
}
