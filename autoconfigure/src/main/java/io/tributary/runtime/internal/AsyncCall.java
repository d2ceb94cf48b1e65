package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.util.ClassUtils;

/**
 * One call of a step's code on another thread. Its outcome may be known before the code has ended: a call that is late or
 * discarded is interrupted, but keeps its place, and that of its key, until it really ends.
 */
public final class AsyncCall {

    /** More than one only in a step with a batch. */
    final List<HeldRecord> held;

    final Outcome.Call call;
    final boolean isProbe;
    final CallsInFlight owner;

    /** Calls that share a key never run at once. */
    final List<Object> keys = new ArrayList<>(1);

    /** The calls for the same key that wait for this one to end. Guarded by the executor. */
    final List<AsyncCall> behind = new ArrayList<>(0);

    volatile boolean timedOut;

    private final Work work;
    private final @Nullable Map<String, String> loggingContext = MDC.getCopyOfContextMap();
    private final AtomicReference<@Nullable Result> result = new AtomicReference<>();
    private volatile @Nullable Deadline began;
    private @Nullable Thread thread;
    private @Nullable CompletableFuture<?> future;

    AsyncCall(List<HeldRecord> held, Outcome.Call call, boolean isProbe, CallsInFlight owner, Work work) {
        this.held = held;
        this.call = call;
        this.isProbe = isProbe;
        this.owner = owner;
        this.work = work;
        for (HeldRecord one : held) {
            Bytes key = one.line.key();
            if (key != null && one.line.beginsWith(one)) {
                keys.add(List.of(owner.partition(), key));
            }
        }
    }

    public Work work() {
        return work;
    }

    /** Zero until the call has begun. */
    public Duration runningFor() {
        Deadline start = began;
        return start == null ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - start.nanos());
    }

    /** Null unless the code is on a thread now. */
    public synchronized @Nullable Thread thread() {
        return thread;
    }

    /** Whether only a future is left of it, for which no record waits. That is given up at the stall limit. */
    public boolean isAbandoned() {
        return result.get() != null && thread() == null;
    }

    Result result() {
        return requireNonNull(result.get());
    }

    void enforce(Duration timeout, Duration stallLimit) {
        Duration running = runningFor();
        timedOut = running.compareTo(timeout) > 0;
        if (timedOut
                && result.get() == null
                && decide(new Result(
                        true,
                        null,
                        new TimeoutException(
                                "The call took longer than the step's timeout of " + timeout.toMillis() + " ms")))) {
            interrupt(false);
        } else if (running.compareTo(stallLimit) >= 0 && isAbandoned()) {
            interrupt(true);
        }
    }

    void skip() {
        decide(Result.NOT_CALLED);
    }

    /** Its owner hears no more of it. */
    void discard() {
        result.compareAndSet(null, Result.NOT_CALLED);
        interrupt(true);
    }

    /** Returns what completes when the code has really ended. */
    CompletableFuture<?> run(boolean returnsStage) {
        if (result.get() != null || !owner.mayBegin(this)) {
            skip();
            return CompletableFuture.completedFuture(null);
        }
        BeanPool.Loan loan = owner.beans.borrow();
        began = Deadline.after(Duration.ZERO);
        CompletableFuture<?> ended;
        try {
            Object returned = callOnThisThread(loan);
            ended = returnsStage && returned instanceof CompletionStage<?> later
                    ? follow(later.toCompletableFuture())
                    : CompletableFuture.completedFuture(returned);
        } catch (Throwable ex) {
            ended = CompletableFuture.failedFuture(ex);
        }
        return ended.handle((value, failure) -> {
            loan.giveBack();
            return decide(new Result(
                    true,
                    value,
                    failure instanceof CompletionException && failure.getCause() != null
                            ? failure.getCause()
                            : failure));
        });
    }

    private @Nullable Object callOnThisThread(BeanPool.Loan loan) {
        synchronized (this) {
            thread = Thread.currentThread();
        }
        if (loggingContext != null) {
            MDC.setContextMap(loggingContext);
        }
        try {
            return result.get() != null ? null : owner.invoke(call, loan.bean());
        } finally {
            MDC.clear();
            synchronized (this) {
                thread = null;
                Thread.interrupted(); // an interrupt that was meant for this call must not hit the next
            }
        }
    }

    private CompletableFuture<?> follow(CompletableFuture<?> returned) {
        synchronized (this) {
            future = returned;
        }
        Result decided = result.get();
        if (decided != null) {
            interrupt(!decided.called());
        }
        return returned;
    }

    private boolean decide(Result how) {
        boolean first = result.compareAndSet(null, how);
        if (first) {
            owner.ended(this);
        }
        return first;
    }

    /** Cancelling a plain future stops no work, and only hides when that ends. One with its own {@code cancel} does stop it. */
    private void interrupt(boolean givesUp) {
        CompletableFuture<?> awaited;
        synchronized (this) {
            if (thread != null) {
                thread.interrupt();
            }
            awaited = future;
        }
        if (awaited != null
                && (givesUp
                        || ClassUtils.getMethod(awaited.getClass(), "cancel", boolean.class)
                                        .getDeclaringClass()
                                != CompletableFuture.class)) {
            awaited.cancel(true);
        }
    }

    record Result(
            boolean called,
            @Nullable Object value,
            @Nullable Throwable failure) {
        static final Result NOT_CALLED = new Result(false, null, null);
    }
}
