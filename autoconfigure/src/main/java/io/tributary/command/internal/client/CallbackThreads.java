package io.tributary.command.internal.client;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Runs callers' code. One that blocks holds up no other, until all threads are blocked. Idle threads end by themselves. */
final class CallbackThreads implements Executor {
    private static final int LIMIT = 200;

    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean helpIsComing = new AtomicBoolean();
    private final ThreadPoolExecutor threads;

    CallbackThreads() {
        CustomizableThreadFactory factory = new CustomizableThreadFactory("tributary-calls-");
        factory.setDaemon(true);
        threads = new ThreadPoolExecutor(LIMIT, LIMIT, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), factory);
        threads.allowCoreThreadTimeOut(true);
    }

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
}
