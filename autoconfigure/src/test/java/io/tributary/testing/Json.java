package io.tributary.testing;

/** JSON for tests, written with single quotes. */
public final class Json {

    private Json() {}

    public static String json(String singleQuoted) {
        return singleQuoted == null ? null : singleQuoted.replace('\'', '"');
    }
}
