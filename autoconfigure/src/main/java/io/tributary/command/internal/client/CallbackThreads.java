package io.tributary.command.internal.client;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs callers' code. One that blocks holds up no other, until all threads are blocked. Idle threads end by themselves. */
final class CallbackThreads implements Executor {
    private static final int LIMIT = 200;
    private static final AtomicInteger COUNT = new AtomicInteger();

    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean helpIsComing = new AtomicBoolean();

    /** This kind of pool adds a thread for one that waits for another call, whose end would else be stuck behind it. */
    private final ForkJoinPool threads = new ForkJoinPool(LIMIT, Worker::new, null, true);

    @Override
    public void execute(Runnable callback) {
        waiting.add(callback);
        callForHelp();
    }

    /** While callbacks wait, one more thread is always on its way. Quick ones are done before it arrives, so few threads are woken. */
    private void callForHelp() {
        if (!waiting.isEmpty() && helpIsComing.compareAndSet(false, true)) {
            threads.execute(this::work);
        }
    }

    private void work() {
        helpIsComing.set(false);
        for (Runnable callback = waiting.poll(); callback != null; callback = waiting.poll()) {
            callForHelp();
            callback.run();
        }
    }

    private static final class Worker extends ForkJoinWorkerThread {
        Worker(ForkJoinPool pool) {
            super(pool);
            setName("tributary-calls-" + COUNT.incrementAndGet());
        }
    }
}
