package io.tributary.topology.internal.task;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Shares out the time that scheduled work may take. Streams runs the punctuators of all of a thread's tasks before it
 * commits, so together they must stay well inside a transaction's ten seconds.
 */
final class PunctuationBudget {

    private static final Duration FOR_EACH_THREAD = Duration.ofSeconds(2);

    private final Map<Thread, Integer> processors = new ConcurrentHashMap<>();

    /** Counts one more processor on this thread, until the result is run. */
    Runnable join() {
        Thread thread = Thread.currentThread();
        processors.merge(thread, 1, Integer::sum);
        return () -> processors.computeIfPresent(thread, (unused, count) -> count > 1 ? count - 1 : null);
    }

    /** When work that one of this thread's processors starts now must pause. */
    Deadline share() {
        return Deadline.after(FOR_EACH_THREAD.dividedBy(processors.getOrDefault(Thread.currentThread(), 1)));
    }
}
