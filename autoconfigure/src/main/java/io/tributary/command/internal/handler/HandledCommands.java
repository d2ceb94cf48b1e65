package io.tributary.command.internal.handler;

import io.tributary.command.internal.Response;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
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

    /** No identity starts like this. Its value is in the form of an entry, which earlier releases sweep away. */
    private static final byte[] IN_DOUBT = {0};

    private static final int FROM_MEMORY = 1;

    private final LoggedStore store;
    private final ExpiringStore entries;
    private final Duration window;
    private final boolean exactlyOnce;

    /** While an earlier owner's responses are being made up for, no expired entry is removed. */
    private boolean isRecovering;

    HandledCommands(StepTask task, LoggedStore store, Duration window, boolean exactlyOnce) {
        this.store = store;
        this.entries =
                new ExpiringStore(task.context(), task.thread(), store, ENTRY, window, now -> isRecovering ? 0 : now);
        this.window = window;
        this.exactlyOnce = exactlyOnce;
        task.onClose(entries::close);
        this.isRecovering = inDoubt() != null;
    }

    /** What the command is remembered by, or null if it is not to be remembered. */
    byte @Nullable [] identity(byte[] key, byte @Nullable [] id) {
        return id == null || window.isZero() ? null : identityOf(key, id);
    }

    static byte[] identityOf(byte[] key, byte[] id) {
        return IDENTITY.writer().bytes(key).bytes(id).toBytes();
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
    Runnable prepare(byte[] identity, long offset, Response response, boolean isSentFromMemory) {
        FrameWriter frame = response.writeTo(entries.newEntry().int64(offset));
        byte[] entry = store.checked(identity, (isSentFromMemory ? frame.int32(FROM_MEMORY) : frame).toBytes());
        return () -> entries.put(identity, entry);
    }

    /** The response that this very record was to be given from memory, however long ago. */
    @Nullable
    Response sentFromMemory(byte[] identity, long offset) {
        FrameReader entry = entries.get(identity, 0);
        if (entry == null || entry.int64() != offset) {
            return null;
        }
        Response response = Response.readFrom(entry);
        return entry.hasMore() && (entry.int32() & FROM_MEMORY) != 0 ? response : null;
    }

    /** The commands whose responses from memory may not have arrived, or null. */
    @Nullable
    Offsets inDoubt() {
        FrameReader entry = entries.get(IN_DOUBT, 0);
        return entry == null ? null : new Offsets(entry.int64(), entry.int64());
    }

    void setInDoubt(@Nullable Offsets commands) {
        entries.put(
                IN_DOUBT,
                commands == null
                        ? null
                        : entries.newEntry()
                                .int64(commands.from())
                                .int64(commands.to())
                                .toBytes());
    }

    boolean isRecovering() {
        return isRecovering;
    }

    void endRecovery() {
        setInDoubt(null);
        isRecovering = false;
    }

    /** Those from the first, and below the second. */
    record Offsets(long from, long to) {}
}
