package io.tributary.runtime.internal;

import java.time.Duration;
import java.util.function.LongConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.Cancellable;
import org.jspecify.annotations.Nullable;

/** Keeps a holder's punctuator and its source in step with what it holds. */
final class Wakeups {

    private static final Duration FOR_CALLS = Duration.ofMillis(1);
    private static final Duration OTHERWISE = Duration.ofMillis(20);
    private static final int FULL_RECORDS = 2_000;
    private static final long FULL_BYTES = 8L << 20;

    private final StepTask task;
    private final KeyOrder order;
    private final @Nullable CallsInFlight calls;
    private final LongConsumer action;
    private final Valve valve;
    private @Nullable Cancellable punctuator;

    Wakeups(StepTask task, String input, KeyOrder order, @Nullable CallsInFlight calls, LongConsumer action) {
        this.task = task;
        this.order = order;
        this.calls = calls;
        this.action = action;
        Valve opened = task.thread()
                .openValve(new TopicPartition(input, task.context().taskId().partition()));
        this.valve = opened;
        task.onClose(() -> task.thread().close(opened));
    }

    /** The punctuator runs only while something is held, since Streams commits after every punctuation. */
    void update() {
        if (punctuator == null && order.size() == 0) {
            return;
        }
        int enough = calls == null ? FULL_RECORDS : Math.max(FULL_RECORDS, 2 * calls.capacity());
        valve.setFull(task.spec().calls().holds() && (order.backlog() >= enough || order.backlogBytes() >= FULL_BYTES));
        valve.setPatience(calls == null ? null : calls.patience());
        if (punctuator == null) {
            punctuator = task.schedule(calls == null && !task.thread().isSimulated() ? OTHERWISE : FOR_CALLS, action);
        } else if (order.size() == 0) {
            punctuator.cancel();
            punctuator = null;
        }
    }

    /** Not while Streams is about to stop, or a later step could not take the results. */
    boolean mayRelease() {
        return !task.thread().isDraining() && !task.thread().isFullAfter(valve);
    }
}
