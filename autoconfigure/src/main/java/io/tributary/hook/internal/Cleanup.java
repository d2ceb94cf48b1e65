package io.tributary.hook.internal;

import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What must be run once to release something that a bean holds. */
record Cleanup(String bean, AutoCloseable release) {

    private static final Logger log = LoggerFactory.getLogger(Cleanup.class);

    /** Empties the stack, newest first, whatever fails. */
    static void runAll(Deque<Cleanup> cleanups) {
        for (Cleanup cleanup = cleanups.poll(); cleanup != null; cleanup = cleanups.poll()) {
            try {
                cleanup.release.close();
            } catch (Throwable ex) {
                log.error("The cleanup of hook '{}' failed", cleanup.bean, ex);
            }
        }
    }
}
