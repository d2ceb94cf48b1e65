package io.tributary.join.internal;

import io.tributary.deadletter.internal.Origin;
import io.tributary.internal.FrameReader;
import io.tributary.internal.FrameWriter;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A parked record as it is stored.
 *
 * @param value the result of the step before; null if the join reads a topic, as the origin then has the value
 */
record ParkedRecord(
        long deadline,
        byte @Nullable [] mappedKey,
        Origin origin,
        long timestamp,
        Headers headers,
        byte @Nullable [] value) {

    static ParkedRecord fromBytes(byte[] bytes) {
        FrameReader frame = new FrameReader(bytes);
        return new ParkedRecord(
                frame.int64(),
                frame.bytesOrNull(),
                Origin.readFrom(frame),
                frame.int64(),
                frame.headers(),
                frame.bytesOrNull());
    }

    byte[] toBytes() {
        FrameWriter frame = new FrameWriter().int64(deadline).bytes(mappedKey);
        origin.writeTo(frame);
        return frame.int64(timestamp).headers(headers).bytes(value).toBytes();
    }
}
