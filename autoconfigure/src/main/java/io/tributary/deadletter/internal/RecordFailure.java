package io.tributary.deadletter.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.internal.Text;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Ends one record as a dead letter. Only this exception does; any other is left to Kafka Streams. */
public final class RecordFailure extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final DeadLetterReason reason;
    private final @Nullable String mappedKey;
    private long token;

    public RecordFailure(DeadLetterReason reason, Throwable cause) {
        this(reason, Text.cause(cause), cause, null);
    }

    public RecordFailure(
            DeadLetterReason reason, String message, @Nullable Throwable cause, @Nullable Object mappedKey) {
        super(message, cause, false, false);
        this.reason = reason;
        this.mappedKey =
                mappedKey == null ? null : Text.line(mappedKey instanceof byte[] bytes ? Bytes.wrap(bytes) : mappedKey);
    }

    /** For what was caught on another thread. It throws an {@link Error} that {@link #guard} would let through. */
    public static RecordFailure of(DeadLetterReason reason, Throwable thrown) {
        if (thrown instanceof Error error
                && !(error instanceof StackOverflowError || error instanceof AssertionError)) {
            throw error;
        }
        return thrown instanceof RecordFailure failure ? failure : new RecordFailure(reason, thrown);
    }

    /** Runs code that one record's content can make fail. */
    public static <T extends @Nullable Object> T guard(DeadLetterReason reason, Supplier<T> code) {
        try {
            return code.get();
        } catch (RecordFailure failure) {
            throw failure;
        } catch (Exception | StackOverflowError | AssertionError ex) {
            if (Thread.currentThread().isInterrupted()) {
                throw ex; // the thread was told to stop, which is not the record's fault
            }
            throw new RecordFailure(reason, ex);
        }
    }

    /** The same failure, told of another step than the one that it happened in. */
    public RecordFailure in(String step) {
        return new RecordFailure(reason, "In the earlier step '" + step + "': " + getMessage(), getCause(), mappedKey);
    }

    /** The same failure, for a letter that can be closed by this positive number. */
    public RecordFailure withToken(long number) {
        RecordFailure marked = new RecordFailure(reason, requireNonNull(getMessage()), getCause(), mappedKey);
        marked.token = number;
        return marked;
    }

    @Nullable
    String token() {
        return token == 0 ? null : String.valueOf(token);
    }

    public DeadLetterReason reason() {
        return reason;
    }

    @Nullable
    String mappedKey() {
        return mappedKey;
    }
}
