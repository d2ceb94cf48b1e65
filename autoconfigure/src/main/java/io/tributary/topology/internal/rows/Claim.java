package io.tributary.topology.internal.rows;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * One row's result for a key.
 *
 * @param topic where it is to be written; empty for a sink
 * @param value null if the row withdraws its claim
 */
record Claim(String topic, byte[] row, byte @Nullable [] value, long timestamp, Headers headers) {

    private static final StoredFormat FORMAT = new StoredFormat("claim to a key", 1);

    static Claim fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        return new Claim(frame.text(), frame.bytes(), frame.bytesOrNull(), frame.int64(), frame.headers());
    }

    byte[] toBytes() {
        return FORMAT.writer()
                .text(topic)
                .bytes(row)
                .bytes(value)
                .int64(timestamp)
                .headers(headers)
                .toBytes();
    }
}
