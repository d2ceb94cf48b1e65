package io.tributary.internal;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Named background threads that never keep the JVM alive. */
public final class Daemons {

    private static final Logger log = LoggerFactory.getLogger(Daemons.class);

    private Daemons() {}

    public static ThreadFactory named(String name) {
        CustomizableThreadFactory factory = new CustomizableThreadFactory("tributary-" + name + "-");
        factory.setDaemon(true);
        return factory;
    }

    /** Repeats a task on a new thread until the result is shut down. A failed run does not end it. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static ExecutorService repeat(String name, Duration pause, Runnable task) {
        ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor(named(name));
        Runnable guarded = () -> {
            try {
                task.run();
            } catch (RuntimeException ex) {
                if (!executor.isShutdown()) {
                    log.warn("The background task '{}' failed, and will run again", name, ex);
                }
            }
        };
        executor.scheduleWithFixedDelay(guarded, pause.toMillis(), pause.toMillis(), TimeUnit.MILLISECONDS);
        return executor;
    }
}
