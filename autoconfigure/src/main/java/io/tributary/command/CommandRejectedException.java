package io.tributary.command;

/** The handler refused the command, and it had no effect. A handler throws this; the caller gets its code and message. */
public final class CommandRejectedException extends CommandException {

    private static final long serialVersionUID = 1L;

    private final String code;

    /** Code and message reach the caller as one line each, of up to 500 characters. */
    public CommandRejectedException(String code, String message) {
        super(message, null);
        this.code = code;
    }

    /** What a program can tell this rejection by. */
    public String code() {
        return code;
    }
}
