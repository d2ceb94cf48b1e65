package io.tributary.table;

import org.jspecify.annotations.Nullable;

/** A table cannot answer yet: it is loading, it is behind its topic, or Streams has stopped. Trying again may help. */
public final class TableNotReadyException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public TableNotReadyException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
