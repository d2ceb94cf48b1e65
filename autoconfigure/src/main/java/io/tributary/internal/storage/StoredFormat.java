package io.tributary.internal.storage;

import java.nio.ByteBuffer;

/**
 * One kind of stored value. Each kind has a version of its own, so that one can change while the others stay as they
 * are. Whoever raises a version must go on reading the earlier ones.
 *
 * @param description how an error names such a value: {@code held record}
 */
public record StoredFormat(String description, int version) {

    public FrameWriter writer() {
        return writer(128);
    }

    public FrameWriter writer(int expectedBytes) {
        return new FrameWriter((byte) version, expectedBytes);
    }

    /** Throws if a later release wrote the value. */
    public FrameReader reader(byte[] stored) {
        ByteBuffer buffer = ByteBuffer.wrap(stored);
        byte found = buffer.get();
        if (found < 1 || found > version) {
            throw new IllegalStateException("A stored " + description + " has format version " + found
                    + ", but this release reads up to version " + version
                    + ". Run the release that wrote it, or a later one.");
        }
        return new FrameReader(buffer);
    }
}
