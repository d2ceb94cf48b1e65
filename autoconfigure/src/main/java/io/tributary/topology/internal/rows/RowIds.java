package io.tributary.topology.internal.rows;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import org.springframework.util.function.ThrowingSupplier;

/** Names of a fixed length for rows and keys, so that stores have small keys whatever the records have. */
final class RowIds {

    static final int LENGTH = 16;

    private final MessageDigest digest =
            ThrowingSupplier.of(() -> MessageDigest.getInstance("SHA-256")).get();

    byte[] of(byte[] scope, byte[] key) {
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(scope.length).array());
        digest.update(scope);
        return Arrays.copyOf(digest.digest(key), LENGTH);
    }

    /** The name of one of several things that share this one. */
    static byte[] nth(byte[] id, int number) {
        return ByteBuffer.wrap(id.clone())
                .putInt(LENGTH - Integer.BYTES, ByteBuffer.wrap(id).getInt(LENGTH - Integer.BYTES) + number)
                .array();
    }
}
