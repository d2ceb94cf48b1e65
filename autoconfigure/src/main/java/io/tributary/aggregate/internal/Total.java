package io.tributary.aggregate.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A total as it is stored. One that the second release can use is written as that release did.
 *
 * @param timestamp the latest of its updates, so that published totals never go back in time
 * @param extreme see {@link Extremes}; empty unless the aggregate has only the lowest or highest of its values
 * @param timing what a total of events keeps about time
 */
record Total(long rows, long timestamp, byte[] aggregate, byte[] extreme, long[] timing) {

    static final long[] NO_TIMING = {};
    static final Total NONE = new Total(0, Long.MIN_VALUE, new byte[0], new byte[0], NO_TIMING);

    private static final StoredFormat FIRST = new StoredFormat("total", 1);
    private static final StoredFormat FORMAT = new StoredFormat("total", 2);

    static Total fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        Total first = new Total(frame.int64(), frame.int64(), frame.bytes(), NONE.extreme, NO_TIMING);
        if (!frame.hasMore()) {
            return first;
        }
        byte[] extreme = frame.bytes();
        long[] timing = new long[frame.int32()];
        Arrays.setAll(timing, at -> frame.int64());
        return new Total(first.rows, first.timestamp, first.aggregate, extreme, timing);
    }

    boolean isEmpty() {
        return rows == 0;
    }

    Total with(long[] otherTiming) {
        return new Total(rows, timestamp, aggregate, extreme, otherTiming);
    }

    /** Null if there is nothing to keep. */
    byte @Nullable [] toBytes() {
        if (extreme.length == 0 && timing.length == 0) {
            return isEmpty()
                    ? null
                    : FIRST.writer()
                            .int64(rows)
                            .int64(timestamp)
                            .bytes(aggregate)
                            .toBytes();
        }
        FrameWriter frame = FORMAT.writer()
                .int64(rows)
                .int64(timestamp)
                .bytes(aggregate)
                .bytes(extreme)
                .int32(timing.length);
        for (long time : timing) {
            frame.int64(time);
        }
        return frame.toBytes();
    }
}
