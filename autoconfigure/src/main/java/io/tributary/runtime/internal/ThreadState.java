package io.tributary.runtime.internal;

import io.tributary.internal.MemoryBudget;
import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/** One stream thread, as its steps and the watch on stalls see it. */
public final class ThreadState {

    private final Thread thread;
    private final Clock clock;
    private final BooleanSupplier draining;
    private final MemoryBudget filterMemory;
    private final Map<TopicPartition, List<Holder>> holders = new ConcurrentHashMap<>();
    private final Map<String, String> pausedWith = new HashMap<>();
    private final AtomicReference<@Nullable Work> work = new AtomicReference<>();
    private final AtomicInteger looseEnds = new AtomicInteger();
    private final Pace pace = new Pace(this::takes);

    ThreadState(Thread thread, Clock clock, BooleanSupplier draining, MemoryBudget filterMemory) {
        this.thread = thread;
        this.clock = clock;
        this.draining = draining;
        this.filterMemory = filterMemory;
    }

    public Thread thread() {
        return thread;
    }

    public Pace pace() {
        return pace;
    }

    public @Nullable Work work() {
        return work.get();
    }

    /** Has a topic paused whenever another is, whose steps it feeds too. */
    public void pauseWith(String topic, String other) {
        pausedWith.put(topic, other);
    }

    /** Counts up or down what timers are about to tidy up. A stop gives them a moment for that. */
    public void addLooseEnds(int change) {
        looseEnds.addAndGet(change);
    }

    public Clock clock() {
        return clock;
    }

    /** For tidying up: its work calls no bean, and asks for no commit. */
    public Timer newTimer(ProcessingContext context, Function<Deadline, @Nullable Duration> action) {
        return new Timer(context, pace.time, action);
    }

    /** Whether Streams is about to stop, so that nothing new may begin. */
    boolean isDraining() {
        return draining.getAsBoolean();
    }

    /** The heap that the {@link StoredKeys} of all threads share. */
    MemoryBudget filterMemory() {
        return filterMemory;
    }

    boolean hasLooseEnds() {
        return looseEnds.get() > 0;
    }

    void setWork(@Nullable Work next) {
        work.setRelease(next);
    }

    /** The holders of the task that reads the partition. While any is full, the partition gives no records. */
    List<Holder> holdersOf(TopicPartition partition) {
        return holders.computeIfAbsent(partition, unused -> new CopyOnWriteArrayList<>());
    }

    private boolean takes(TopicPartition partition) {
        String other = pausedWith.get(partition.topic());
        return !isDraining()
                && holdersOf(other == null ? partition : new TopicPartition(other, partition.partition())).stream()
                        .noneMatch(Holder::isFull);
    }
}
