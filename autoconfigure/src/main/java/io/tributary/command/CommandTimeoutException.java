package io.tributary.command;

import org.jspecify.annotations.Nullable;

/** No response came before the timeout or the shutdown, so the outcome is unknown. Sending the same id again is safe. */
public final class CommandTimeoutException extends CommandException {

    private static final long serialVersionUID = 1L;

    private final String commandId;

    /** For the command with that id. */
    public CommandTimeoutException(String commandId, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.commandId = commandId;
    }

    /** The id to retry with. */
    public String commandId() {
        return commandId;
    }
}
