package io.tributary.streams.internal;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps a JVM with no web server from ending while Streams has no threads, as in a standby or a restart. Once Streams is dead and nothing else
 * keeps that JVM alive, it ends as it would have anyway, but with an exit code that tells of the failure.
 */
final class KeepAlive {

    private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);

    private final CompletableFuture<Void> released = new CompletableFuture<>();

    void hold(StreamsStatus status) {
        Thread thread = new Thread(
                () -> {
                    while (!released.isDone() && !Thread.currentThread().isInterrupted()) {
                        Deadline.after(LOOK_AGAIN).await(released);
                        if (status.condition() == StreamsStatus.Condition.DEAD && isLastThread()) {
                            System.exit(1);
                        }
                    }
                },
                "tributary-keep-alive");
        thread.setDaemon(false);
        thread.start();
    }

    void release() {
        released.complete(null);
    }

    /** Once main has returned, the launcher's thread waits for all others under this name. */
    private static boolean isLastThread() {
        return Thread.getAllStackTraces().entrySet().stream()
                .allMatch(thread -> thread.getKey().isDaemon()
                        || thread.getKey().equals(Thread.currentThread())
                        || thread.getKey().getName().equals("DestroyJavaVM"));
    }
}
