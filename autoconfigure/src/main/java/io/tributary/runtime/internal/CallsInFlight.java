package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.StartupException;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The calls that one task has handed to its step's executor, and not collected yet. */
final class CallsInFlight {

    /** More calls are prepared than can run, so that the executor has work while the stream thread commits. */
    private static final int PREPARED_FOR_EACH = 4;

    private static final Duration BRISK = Duration.ofMillis(1);
    private static final Duration RELAXED = Duration.ofMillis(10);

    private final StepTask task;
    private final CallExecutor executor;
    private final Outage outage;
    private final BeanPool beans;
    private final int capacity;
    private final Set<Call> pending = ConcurrentHashMap.newKeySet();
    private final Queue<Call> ended = new ConcurrentLinkedQueue<>();
    private Deadline brisk = Deadline.after(Duration.ZERO);
    private Deadline nextTimeoutCheck = Deadline.after(Duration.ZERO);

    CallsInFlight(StepTask task, CallExecutor executor, Outage outage) {
        this.task = task;
        this.executor = executor;
        this.outage = outage;
        this.beans = new BeanPool(task.beans(), task.spec().name());
        this.capacity = PREPARED_FOR_EACH * task.spec().calls().concurrency();
        task.onClose(executor.open());
        task.onClose(() -> pending.forEach(call -> call.attempt.discard()));
    }

    int capacity() {
        return capacity;
    }

    boolean isProbing() {
        return pending.stream().anyMatch(call -> call.isProbe);
    }

    boolean hasRoom() {
        return pending.size() < capacity;
    }

    /** How long the thread may wait before it collects, or null if there is nothing to wait for. */
    @Nullable
    Duration patience() {
        return pending.isEmpty() ? null : !ended.isEmpty() || !brisk.hasPassed() ? BRISK : RELAXED;
    }

    void submit(
            HeldRecord held,
            StepRecord record,
            boolean isProbe,
            Function<Object, @Nullable Object> code,
            Consumer<@Nullable Object> end) {
        Call call = new Call(held, record, isProbe, code, end);
        pending.add(call);
        executor.submit(call.attempt, beans);
    }

    /** A call that has ended or has run out of time. */
    @Nullable
    Call poll() {
        Duration timeout = task.spec().calls().timeout();
        if (timeout != null && nextTimeoutCheck.hasPassed()) {
            nextTimeoutCheck = Deadline.after(RELAXED);
            pending.forEach(call -> call.attempt.failIfLongerThan(timeout));
        }
        Call call = ended.poll();
        if (call != null) {
            pending.remove(call);
            brisk = Deadline.after(RELAXED.multipliedBy(10));
        }
        return call;
    }

    /** One record's call. */
    final class Call implements Attempt.Owner {
        final HeldRecord held;
        final StepRecord record;
        final boolean isProbe;
        private final Consumer<@Nullable Object> end;
        private final Attempt attempt;
        private final boolean isFirstTry;
        private final long submitted = task.now();
        private Attempt.@Nullable Outcome outcome;

        private Call(
                HeldRecord held,
                StepRecord record,
                boolean isProbe,
                Function<Object, @Nullable Object> code,
                Consumer<@Nullable Object> end) {
            this.held = held;
            this.record = record;
            this.isProbe = isProbe;
            this.end = end;
            this.isFirstTry = held.setbacks == null;
            this.attempt = new Attempt(
                    new Work(
                            task.spec().name(), record.source(), task.failures().overlong()),
                    this,
                    bean -> task.traced(record, () -> code.apply(bean)).get());
        }

        @Override
        public boolean mayBegin() {
            return !task.thread().isDraining() && (isProbe || !outage.isDown());
        }

        /** An outage is declared from here, or the calls that are prepared would all fail before the stream thread knew. */
        @Override
        public void ended(Attempt.Outcome how) {
            outcome = how;
            Throwable failure = how.failure();
            if (failure != null && isFirstTry && task.failures().isOutage(failure)) {
                outage.begin(failure, submitted + attempt.runningFor().toMillis());
            }
            ended.add(this);
        }

        boolean wasCalled() {
            return requireNonNull(outcome).called();
        }

        /** Hands the result to the step's logic, or throws the failure as that of a call on this thread would be. */
        void finish() {
            Attempt.Outcome how = requireNonNull(outcome);
            Throwable failure = how.failure();
            if (failure instanceof StartupException setup && !task.failures().isOutage(setup)) {
                throw setup; // a hook that cannot be set up is not the record's fault
            }
            if (failure != null) {
                throw RecordFailure.of(DeadLetterReason.STEP_FAILED, failure);
            }
            end.accept(how.result());
        }
    }
}
