package io.tributary.runtime.internal;

import io.tributary.internal.MemoryBudget;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.kafka.internal.PacedClients;
import io.tributary.plan.internal.StepSpec;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** The threads that steps run on: Streams' own, and those for calls. */
public final class StepThreads {

    private static final Duration LOOK_AGAIN = Duration.ofMillis(10);
    private static final Duration TIDYING = Duration.ofSeconds(1);

    private final Clock clock;
    private final MemoryBudget memory;
    private final MemoryBudget filterMemory =
            new MemoryBudget(Runtime.getRuntime().maxMemory() / 16);
    private final boolean virtual;
    private final Duration stallLimit;
    private final Map<Thread, ThreadState> threads = new ConcurrentHashMap<>();
    private final List<CallExecutor> executors = new CopyOnWriteArrayList<>();
    private volatile boolean draining;

    public StepThreads(Clock clock, MemoryBudget memory, boolean virtual, Duration stallLimit) {
        this.clock = clock;
        this.memory = memory;
        this.virtual = virtual;
        this.stallLimit = stallLimit;
    }

    public ThreadState current() {
        return threads.computeIfAbsent(
                Thread.currentThread(), thread -> new ThreadState(thread, clock, () -> draining, filterMemory));
    }

    public Collection<ThreadState> alive() {
        threads.keySet().removeIf(thread -> !thread.isAlive());
        return threads.values();
    }

    public List<AsyncCall> runningCalls() {
        return executors.stream()
                .flatMap(executor -> executor.enforceLimits().stream())
                .toList();
    }

    /** Whether any call has been asked for and not collected. */
    public boolean hasCallsInFlight() {
        return executors.stream().anyMatch(executor -> executor.tasksWithCalls.get() > 0);
    }

    /** Has every thread take no more records, and waits until the calls that have begun have ended and been collected. */
    public void drain(Deadline deadline) {
        draining = true;
        waitWhile(this::hasCallsInFlight, deadline);
        Deadline tidied = Deadline.after(TIDYING);
        waitWhile(() -> !tidied.hasPassed() && alive().stream().anyMatch(ThreadState::hasLooseEnds), deadline);
    }

    public void resume() {
        draining = false;
    }

    public KafkaClientSupplier pacing(KafkaClientSupplier clients) {
        return new PacedClients(clients, () -> current().pace(), memory);
    }

    MemoryBudget memory() {
        return memory;
    }

    CallExecutor newExecutor(StepSpec step, StepStats stats) {
        String prefix = "tributary-step-" + step.id() + "-";
        CustomizableThreadFactory platform = new CustomizableThreadFactory(prefix);
        platform.setDaemon(true);
        CallExecutor executor = new CallExecutor(
                step.calls(),
                stallLimit,
                stats,
                virtual ? new VirtualThreadTaskExecutor(prefix).getVirtualThreadFactory() : platform);
        executors.add(executor);
        return executor;
    }

    private static void waitWhile(BooleanSupplier condition, Deadline deadline) {
        while (!deadline.hasPassed() && !Thread.currentThread().isInterrupted() && condition.getAsBoolean()) {
            LockSupport.parkNanos(LOOK_AGAIN.toNanos());
        }
    }
}
