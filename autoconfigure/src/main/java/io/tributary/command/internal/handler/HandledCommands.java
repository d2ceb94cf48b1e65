package io.tributary.command.internal.handler;

import io.tributary.command.internal.Response;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.ExpiringStore;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The responses that one task has given within the deduplication window, by command key and id. */
final class HandledCommands {

    /** A lookup compares these bytes, so a new version would forget every stored command. */
    private static final StoredFormat IDENTITY = new StoredFormat("command identity", 1);

    private static final StoredFormat ENTRY = new StoredFormat("response", 1);

    private final LoggedStore store;
    private final ExpiringStore entries;
    private final Duration window;
    private final boolean exactlyOnce;

    HandledCommands(StepTask task, LoggedStore store, Duration window, boolean exactlyOnce) {
        this.store = store;
        this.entries = new ExpiringStore(task.context(), task.thread(), store, ENTRY, window);
        this.window = window;
        this.exactlyOnce = exactlyOnce;
        task.onClose(entries::close);
    }

    /** What the command is remembered by, or null if it is not to be remembered. */
    byte @Nullable [] identity(byte[] key, byte @Nullable [] id) {
        return id == null || window.isZero()
                ? null
                : IDENTITY.writer().bytes(key).bytes(id).toBytes();
    }

    /**
     * The earlier response, if any. At-least-once may have stored a response and lost its events, so there the very
     * record that was answered before counts as new.
     */
    @Nullable
    Response find(byte[] identity, long offset) {
        FrameReader entry = entries.get(identity);
        if (entry == null) {
            return null;
        }
        boolean isReread = entry.int64() == offset && !exactlyOnce;
        return isReread ? null : Response.readFrom(entry);
    }

    /** Throws if the response cannot be stored, and otherwise returns what stores it. */
    Runnable prepare(byte[] identity, long offset, Response response) {
        byte[] entry = store.checked(
                identity, response.writeTo(entries.newEntry().int64(offset)).toBytes());
        return () -> entries.put(identity, entry);
    }
}
