package io.tributary.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Writes a value of Tributary's own: a version byte, then big-endian numbers and length-prefixed byte strings. */
public final class FrameWriter {

    private ByteBuffer buffer;

    FrameWriter(byte version, int expectedBytes) {
        buffer = ByteBuffer.allocate(expectedBytes).put(version);
    }

    public FrameWriter int32(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public FrameWriter int64(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    /** Null has the length -1. */
    public FrameWriter bytes(byte @Nullable [] value) {
        if (value == null) {
            return int32(-1);
        }
        room(Integer.BYTES + value.length).putInt(value.length).put(value);
        return this;
    }

    public FrameWriter text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public FrameWriter headers(Headers headers) {
        Header[] all = headers.toArray();
        int32(all.length);
        for (Header header : all) {
            text(header.key()).bytes(header.value());
        }
        return this;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer = ByteBuffer.allocate(buffer.capacity() * 2 + bytes).put(buffer.flip());
        }
        return buffer;
    }
}
