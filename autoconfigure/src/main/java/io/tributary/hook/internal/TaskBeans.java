package io.tributary.hook.internal;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.streams.processor.TaskId;

/** The beans that one processor of one stream task uses, and whether it is using them now. */
public final class TaskBeans {

    private final Hooks hooks;
    private final String processor;
    private final TaskId task;
    private final Thread thread = Thread.currentThread();
    private final Deque<Cleanup> cleanups = new ConcurrentLinkedDeque<>();
    private final Deque<Cleanup> closers = new ConcurrentLinkedDeque<>();
    private final AtomicInteger calls = new AtomicInteger();
    private volatile boolean busy;
    private volatile boolean closed;
    private volatile boolean refusing;

    TaskBeans(Hooks hooks, String processor, TaskId task) {
        this.hooks = hooks;
        this.processor = processor;
        this.task = task;
    }

    /** The singleton, or a new instance of a prototype that is set up and belongs to this task. */
    public Object get(String bean) {
        try {
            enter();
            return hooks.obtain(bean, task, cleanups);
        } finally {
            leave();
        }
    }

    /** Runs once when this closes, before the beans obtained so far are cleaned up. */
    public void onClose(Runnable action) {
        closers.push(new Cleanup(processor, action::run));
    }

    /** As {@link #get}, from within a call on another thread. */
    public Object getDuringCall(String bean) {
        return hooks.obtain(bean, task, cleanups);
    }

    /** Holds off the cleanup of beans until {@link #endCall()}, which must follow. False if the call must not begin. */
    public boolean beginCall() {
        calls.incrementAndGet();
        return !refusing;
    }

    public void endCall() {
        if (calls.decrementAndGet() == 0 && closed) {
            cleanUp();
        }
    }

    /** Holds off cleanup until {@link #leave()}, which must follow even if this throws because cleanup has begun. */
    public void enter() {
        busy = true;
        if (refusing) {
            throw new IllegalStateException(
                    this
                            + " was still given records after tributary.shutdown-timeout; they are read again at the next start");
        }
    }

    public void leave() {
        busy = false;
        if (refusing) {
            close(); // a step or a setup that outlasted the shutdown must not leave its hooks open
        }
    }

    /** The beans are cleaned up now, or by the last call that is still running. */
    public void close() {
        refusing = true;
        Cleanup.runAll(closers);
        closed = true;
        if (calls.get() == 0) {
            cleanUp();
        }
    }

    /** Synchronized, so that singletons are cleaned up only after a cleanup under way on another thread. */
    synchronized void cleanUp() {
        Cleanup.runAll(cleanups);
        hooks.forget(this);
    }

    void refuseNewWork() {
        refusing = true;
    }

    boolean isBusy() {
        return busy || calls.get() > 0;
    }

    boolean belongsTo(TaskId other) {
        return task.equals(other);
    }

    boolean isFor(String other) {
        return processor.equals(other);
    }

    boolean isOrphanedOrOurs() {
        return thread.equals(Thread.currentThread()) || !thread.isAlive();
    }

    @Override
    public String toString() {
        return "'" + processor + "' in task " + task;
    }

    boolean isOnItsThread() {
        return busy;
    }
}
