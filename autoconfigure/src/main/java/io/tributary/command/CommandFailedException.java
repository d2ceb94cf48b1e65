package io.tributary.command;

import org.jspecify.annotations.Nullable;

/** The command could not be read or handled, or its response could not be delivered or read. */
public final class CommandFailedException extends CommandException {

    private static final long serialVersionUID = 1L;

    private final String reason;

    /** The cause is local: no stack trace crosses the wire. */
    public CommandFailedException(String reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /**
     * After {@code unreadable-record}, {@code step-failed} and {@code unwritable-output} the command had no effect.
     * After {@code undeliverable-response} and {@code unreadable-response} it had.
     */
    public String reason() {
        return reason;
    }
}
