package io.tributary.aggregate.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;

/**
 * A group as it is stored.
 *
 * @param timestamp the latest of its updates, so that published totals never go back in time
 */
record Total(long rows, long timestamp, byte[] aggregate) {

    private static final StoredFormat FORMAT = new StoredFormat("total", 1);

    static Total fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        return new Total(frame.int64(), frame.int64(), frame.bytes());
    }

    byte[] toBytes() {
        return FORMAT.writer().int64(rows).int64(timestamp).bytes(aggregate).toBytes();
    }
}
