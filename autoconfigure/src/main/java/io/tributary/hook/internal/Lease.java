package io.tributary.hook.internal;

import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Something of a bean's that must be released once. */
record Lease(String bean, AutoCloseable release) {

    private static final Logger log = LoggerFactory.getLogger(Lease.class);

    /** Empties the stack, newest first, whatever fails. */
    static void releaseAll(Deque<Lease> leases) {
        for (Lease lease = leases.poll(); lease != null; lease = leases.poll()) {
            try {
                lease.release.close();
            } catch (Throwable ex) {
                log.error("The cleanup of hook '{}' failed", lease.bean, ex);
            }
        }
    }
}
