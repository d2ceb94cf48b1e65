package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.plan.internal.CallPolicy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps one step's calls within its concurrency, over all tasks of this instance. It has threads only while it has tasks. */
public final class CallExecutor {

    private static final Duration IDLE = Duration.ofSeconds(30);

    private final CallPolicy policy;
    private final StepStats stats;
    private final ThreadFactory threads;
    private final Set<Attempt> running = new HashSet<>();
    private final Queue<Queued> queued = new ArrayDeque<>();
    private @Nullable ThreadPoolExecutor pool;
    private int tasks;

    CallExecutor(CallPolicy policy, StepStats stats, ThreadFactory threads) {
        this.policy = policy;
        this.stats = stats;
        this.threads = threads;
    }

    /** Counts one more task, until the result is run. That task must discard its attempts first. */
    public synchronized Runnable open() {
        if (tasks++ == 0) {
            pool = new ThreadPoolExecutor(
                    policy.concurrency(),
                    policy.concurrency(),
                    IDLE.toSeconds(),
                    TimeUnit.SECONDS,
                    new LinkedBlockingQueue<>(),
                    threads);
            pool.allowCoreThreadTimeOut(true);
        }
        return this::close;
    }

    public synchronized void submit(Attempt attempt, BeanPool beans) {
        queued.add(new Queued(attempt, beans));
        startNext();
    }

    synchronized List<Attempt> running() {
        return List.copyOf(running);
    }

    private synchronized void close() {
        if (--tasks == 0) {
            queued.clear();
            requireNonNull(pool).shutdown();
        }
    }

    private synchronized void startNext() {
        Queued first = takeNext();
        if (first != null) {
            requireNonNull(pool).execute(() -> work(first));
        }
    }

    private synchronized @Nullable Queued takeNext() {
        Queued next = running.size() < policy.concurrency() ? queued.poll() : null;
        if (next != null) {
            running.add(next.attempt());
            stats.inFlight().increment();
        }
        return next;
    }

    /** A thread goes on with the next call by itself, so calls do not wait while the stream thread commits. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void work(Queued first) {
        for (Queued next = first; next != null; next = takeNext()) {
            Attempt attempt = next.attempt();
            CompletableFuture<?> ended = attempt.run(next.beans(), policy.returnsStage());
            if (ended.isDone()) {
                release(attempt);
            } else {
                ended.whenComplete((result, failure) -> {
                    release(attempt);
                    startNext();
                });
            }
        }
    }

    private synchronized void release(Attempt attempt) {
        running.remove(attempt);
        stats.inFlight().decrement();
        if (!attempt.runningFor().isZero()) {
            stats.called(attempt.runningFor().toNanos());
        }
    }

    private record Queued(Attempt attempt, BeanPool beans) {}
}
