package io.tributary.serde.internal.json;

import tools.jackson.core.JacksonException;

/**
 * With this class as an attribute of a reader, an inexact name is at once taken for the field that it resembles. An instance is
 * thrown where that may have been wrong, as when the field is given twice. The record must then be read without the attribute.
 */
final class Guess extends JacksonException {

    private static final long serialVersionUID = 1L;

    Guess() {
        super("An inexact name may have been taken for the wrong field");
    }

    /** It is always caught. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
