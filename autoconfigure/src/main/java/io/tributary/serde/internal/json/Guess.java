package io.tributary.serde.internal.json;

/**
 * With this class as an attribute of a reader, an inexact name is at once taken for the field that it resembles. An instance is
 * thrown where that may have been wrong, as when the field is given twice. The record must then be read without the attribute.
 * It is an error so that no deserializer of the application takes it for a failure of its own.
 */
final class Guess extends Error {

    private static final long serialVersionUID = 1L;

    Guess() {
        super("An inexact name may have been taken for the wrong field", null, false, false);
    }
}
