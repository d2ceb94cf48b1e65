package io.tributary.table;

/** A table's row cannot be decoded as the type asked for. Writing a good row for its key repairs it. */
public final class UnreadableRowException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public UnreadableRowException(String message, Throwable cause) {
        super(message, cause);
    }
}
