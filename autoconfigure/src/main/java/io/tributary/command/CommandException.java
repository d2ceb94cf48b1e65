package io.tributary.command;

import org.jspecify.annotations.Nullable;

/** A call ended without a response. The subclass tells what became of the command. */
public abstract sealed class CommandException extends RuntimeException
        permits CommandRejectedException, CommandFailedException, CommandTimeoutException, CommandNotSentException {

    private static final long serialVersionUID = 1L;

    CommandException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
