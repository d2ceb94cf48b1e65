package io.tributary.table.internal.store;

/** A table's key cannot be read for now, as its deserializer depends on something that is down. */
public final class KeyOutageException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    KeyOutageException(Throwable cause) {
        super(cause);
    }
}
