package io.tributary.aggregate.internal;

import io.tributary.internal.FrameReader;
import io.tributary.internal.FrameWriter;

/**
 * A group as it is stored.
 *
 * @param timestamp the latest of its updates, so that published totals never go back in time
 */
record Total(long rows, long timestamp, byte[] aggregate) {

    static Total fromBytes(byte[] bytes) {
        FrameReader frame = new FrameReader(bytes);
        return new Total(frame.int64(), frame.int64(), frame.bytes());
    }

    byte[] toBytes() {
        return new FrameWriter().int64(rows).int64(timestamp).bytes(aggregate).toBytes();
    }
}
