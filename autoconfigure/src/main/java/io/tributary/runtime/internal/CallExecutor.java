package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.plan.internal.CallPolicy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Keeps one step's calls within its concurrency, over all tasks of this instance. It has threads only while it has tasks. */
final class CallExecutor {

    private static final Duration IDLE = Duration.ofSeconds(30);

    /** More calls are prepared than can run, so that the threads have work while the stream thread commits. */
    private static final int PREPARED_FOR_EACH = 4;

    final AtomicInteger tasksWithCalls = new AtomicInteger();
    private final CallPolicy policy;
    private final Duration stallLimit;
    private final StepStats stats;
    private final ThreadFactory threads;
    private final Set<AsyncCall> running = new HashSet<>();
    private final Map<Object, AsyncCall> runningByKey = new HashMap<>();
    private final Deque<AsyncCall> queued = new ArrayDeque<>();
    private @Nullable ThreadPoolExecutor pool;
    private int tasks;

    CallExecutor(CallPolicy policy, Duration stallLimit, StepStats stats, ThreadFactory threads) {
        this.policy = policy;
        this.stallLimit = stallLimit;
        this.stats = stats;
        this.threads = threads;
    }

    /** How many calls one task may have under way. The tasks that have any share the step's capacity. */
    int capacityOfTask() {
        return Math.max(1, PREPARED_FOR_EACH * policy.concurrency() / Math.max(1, tasksWithCalls.get()));
    }

    int threadsOfTask() {
        return Math.max(1, capacityOfTask() / PREPARED_FOR_EACH);
    }

    synchronized void openTask() {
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
    }

    /** The task has discarded the calls that it waits for. Those that had timed out follow here. */
    void closeTask(CallsInFlight task) {
        running().stream().filter(call -> call.owner.equals(task)).forEach(AsyncCall::discard);
        synchronized (this) {
            if (--tasks == 0) {
                queued.clear();
                running.forEach(call -> call.behind.clear());
                requireNonNull(pool).shutdown();
            }
        }
    }

    synchronized void submit(AsyncCall call) {
        queued.add(call);
        startNext();
    }

    /** Applies the timeout and the stall limit to the running calls, and returns them. */
    List<AsyncCall> enforceLimits() {
        List<AsyncCall> calls = running();
        Duration timeout = policy.timeout();
        if (timeout != null) {
            calls.forEach(call -> call.enforce(timeout, stallLimit));
        }
        return calls;
    }

    private synchronized List<AsyncCall> running() {
        return List.copyOf(running);
    }

    private synchronized void startNext() {
        AsyncCall first = takeNext();
        if (first != null) {
            requireNonNull(pool).execute(() -> work(first));
        }
    }

    private synchronized @Nullable AsyncCall takeNext() {
        while (running.size() < policy.concurrency() && !queued.isEmpty()) {
            AsyncCall next = queued.remove();
            AsyncCall earlier = null;
            for (int number = 0; earlier == null && number < next.keys.size(); number++) {
                earlier = runningByKey.get(next.keys.get(number));
            }
            if (earlier == null) {
                running.add(next);
                next.keys.forEach(key -> runningByKey.put(key, next));
                stats.inFlight().increment();
                return next;
            }
            if (next.isProbe && earlier.timedOut) {
                next.skip(); // or no other record could be the probe until that call has ended
            } else {
                earlier.behind.add(next);
            }
        }
        return null;
    }

    /** A thread goes on with the next call by itself, so calls do not wait while the stream thread commits. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void work(AsyncCall first) {
        for (AsyncCall next = first; next != null; next = takeNext()) {
            AsyncCall call = next;
            CompletableFuture<?> ended = call.run(policy.returnsStage());
            if (ended.isDone()) {
                release(call);
            } else {
                ended.whenComplete((result, failure) -> {
                    release(call);
                    startNext();
                });
            }
        }
    }

    private synchronized void release(AsyncCall call) {
        running.remove(call);
        call.keys.forEach(runningByKey::remove);
        call.behind.forEach(queued::addFirst);
        stats.inFlight().decrement();
        if (!call.runningFor().isZero()) {
            stats.called(call.runningFor().toNanos());
        }
    }
}
