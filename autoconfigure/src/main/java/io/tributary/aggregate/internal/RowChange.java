package io.tributary.aggregate.internal;

import io.tributary.internal.FrameReader;
import io.tributary.internal.FrameWriter;
import org.jspecify.annotations.Nullable;

/** One group's whole update, as it crosses the repartition topic. */
record RowChange(byte @Nullable [] removed, byte @Nullable [] added) {

    static RowChange fromBytes(byte[] bytes) {
        FrameReader frame = new FrameReader(bytes);
        return new RowChange(frame.bytesOrNull(), frame.bytesOrNull());
    }

    byte[] toBytes() {
        return new FrameWriter().bytes(removed).bytes(added).toBytes();
    }
}
