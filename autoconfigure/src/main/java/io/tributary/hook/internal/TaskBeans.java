package io.tributary.hook.internal;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.kafka.streams.processor.TaskId;

/** The beans that one processor of one stream task uses, and whether it is using them now. */
public final class TaskBeans {

    private final Hooks hooks;
    private final String processor;
    private final TaskId task;
    private final Thread thread = Thread.currentThread();
    private final Deque<Cleanup> cleanups = new ConcurrentLinkedDeque<>();
    private volatile boolean busy;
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
        cleanups.push(new Cleanup(processor, action::run));
    }

    /** Holds off cleanup until {@link #leave()}, which must follow even if this throws because cleanup has begun. */
    public void enter() {
        busy = true;
        if (refusing) {
            throw new IllegalStateException(this + " cannot run, as its hooks are being cleaned up");
        }
    }

    public void leave() {
        busy = false;
        if (refusing) {
            close(); // a step or a setup that outlasted the shutdown must not leave its hooks open
        }
    }

    /** Synchronized, so that singletons are cleaned up only after a cleanup under way on the task's thread. */
    public synchronized void close() {
        refusing = true;
        Cleanup.runAll(cleanups);
        hooks.forget(this);
    }

    void refuseNewWork() {
        refusing = true;
    }

    boolean isBusy() {
        return busy;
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
}
