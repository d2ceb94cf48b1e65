package io.tributary.aggregate.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import org.jspecify.annotations.Nullable;

/** One group's whole update, as it crosses the repartition topic. */
record RowChange(byte @Nullable [] removed, byte @Nullable [] added) {

    private static final StoredFormat FORMAT = new StoredFormat("change of a row", 1);

    static RowChange fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        return new RowChange(frame.bytesOrNull(), frame.bytesOrNull());
    }

    byte[] toBytes() {
        return FORMAT.writer().bytes(removed).bytes(added).toBytes();
    }
}
