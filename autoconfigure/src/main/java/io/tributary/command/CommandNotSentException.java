package io.tributary.command;

import org.jspecify.annotations.Nullable;

/** The command never reached the broker, so it had no effect. Also thrown past {@code tributary.client.max-in-flight}. */
public final class CommandNotSentException extends CommandException {

    private static final long serialVersionUID = 1L;

    /** With what kept it from being sent. */
    public CommandNotSentException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
