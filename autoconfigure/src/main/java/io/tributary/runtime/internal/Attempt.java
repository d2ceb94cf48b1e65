package io.tributary.runtime.internal;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * One call of a step's code on another thread. It has one outcome, which may be known before the code has ended: a call that
 * is late or discarded is interrupted, but keeps its place among those in flight until it returns.
 */
public final class Attempt {

    private final Work work;
    private final Owner owner;
    private final Function<Object, @Nullable Object> code;
    private final @Nullable Map<String, String> loggingContext = MDC.getCopyOfContextMap();
    private final AtomicBoolean decided = new AtomicBoolean();
    private volatile @Nullable Deadline began;
    private @Nullable Thread thread;
    private @Nullable CompletableFuture<?> stage;

    public Attempt(Work work, Owner owner, Function<Object, @Nullable Object> code) {
        this.work = work;
        this.owner = owner;
        this.code = code;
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

    public void failIfLongerThan(Duration timeout) {
        if (runningFor().compareTo(timeout) > 0
                && decide(new Outcome(
                        true,
                        null,
                        new TimeoutException(
                                "The call took longer than the step's timeout of " + timeout.toMillis() + " ms")))) {
            interrupt();
        }
    }

    /** Its owner hears no more of it. */
    public void discard() {
        if (decided.compareAndSet(false, true)) {
            interrupt();
        }
    }

    /** Returns what completes when the code has really ended. */
    CompletableFuture<?> run(BeanPool beans, boolean returnsStage) {
        if (decided.get() || !owner.mayBegin()) {
            decide(Outcome.NOT_CALLED);
            return CompletableFuture.completedFuture(null);
        }
        BeanPool.Loan loan = beans.borrow();
        began = Deadline.after(Duration.ZERO);
        CompletableFuture<@Nullable Object> ended = new CompletableFuture<>();
        try {
            Object result = callOnThisThread(loan);
            if (returnsStage && result instanceof CompletionStage<?> later) {
                follow(later, ended);
            } else {
                ended.complete(result);
            }
        } catch (Throwable ex) {
            ended.completeExceptionally(ex);
        }
        return ended.handle((result, failure) -> {
            loan.giveBack();
            return decide(new Outcome(
                    true,
                    result,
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
            return decided.get() ? null : code.apply(loan.bean());
        } finally {
            MDC.clear();
            synchronized (this) {
                thread = null;
                Thread.interrupted(); // an interrupt that was meant for this call must not hit the next
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void follow(CompletionStage<?> later, CompletableFuture<@Nullable Object> ended) {
        CompletableFuture<?> future = later.toCompletableFuture();
        future.whenComplete((result, failure) -> {
            if (failure != null) {
                ended.completeExceptionally(failure);
            } else {
                ended.complete(result);
            }
        });
        synchronized (this) {
            stage = future;
        }
        if (decided.get()) {
            future.cancel(true);
        }
    }

    private boolean decide(Outcome outcome) {
        boolean first = decided.compareAndSet(false, true);
        if (first) {
            owner.ended(outcome);
        }
        return first;
    }

    private void interrupt() {
        CompletableFuture<?> awaited;
        synchronized (this) {
            if (thread != null) {
                thread.interrupt();
            }
            awaited = stage;
        }
        if (awaited != null) {
            awaited.cancel(true);
        }
    }

    /** Who wants the call. Both methods run on any thread. */
    public interface Owner {

        /** Asked when the call's turn has come. */
        boolean mayBegin();

        void ended(Outcome outcome);
    }

    /** How an attempt ended. */
    public record Outcome(
            boolean called,
            @Nullable Object result,
            @Nullable Throwable failure) {
        static final Outcome NOT_CALLED = new Outcome(false, null, null);
    }
}
