package io.tributary.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.internal.HeaderSets;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Reads what {@link FrameWriter} wrote. */
public final class FrameReader {

    private final ByteBuffer buffer;

    FrameReader(ByteBuffer buffer) {
        this.buffer = buffer;
    }

    /** Whether a field follows that was added to the format later, and that earlier releases do not read. */
    public boolean hasMore() {
        return buffer.hasRemaining();
    }

    public int int32() {
        return buffer.getInt();
    }

    public long int64() {
        return buffer.getLong();
    }

    public byte @Nullable [] bytesOrNull() {
        int length = buffer.getInt();
        if (length < 0) {
            return null;
        }
        Assert.state(length <= buffer.remaining(), "A stored value is cut short");
        byte[] value = new byte[length];
        buffer.get(value);
        return value;
    }

    public byte[] bytes() {
        return requireNonNull(bytesOrNull());
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    public Headers headers() {
        Headers headers = HeaderSets.empty();
        for (int count = int32(); count > 0; count--) {
            headers.add(text(), bytesOrNull());
        }
        return headers;
    }
}
