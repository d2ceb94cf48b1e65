package io.tributary.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Digests of 64 bits that are the same in every process. They are stored, so they must never change. */
public final class Digests {
    private Digests() {}

    /** The two polynomials have no common factor, so together they check as one of 64 bits does. Null gives zero. */
    public static long of(byte @Nullable [] bytes) {
        if (bytes == null) {
            return 0;
        }
        CRC32 high = new CRC32();
        CRC32C low = new CRC32C();
        high.update(bytes);
        low.update(bytes);
        return then(bytes.length, high.getValue() << Integer.SIZE | low.getValue());
    }

    public static long of(String text) {
        return of(text.getBytes(UTF_8));
    }

    /** The digest of a sequence that is one longer. The order counts. */
    public static long then(long sofar, long next) {
        long mixed = (sofar + 1) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32) ^ next) * 0xD6E8FEB86659FD93L;
        return mixed ^ (mixed >>> 32);
    }
}
