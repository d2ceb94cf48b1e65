package io.tributary.aggregate.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import org.jspecify.annotations.Nullable;

/** One group's whole update, as it crosses the repartition topic. The notes come last, where the first release stops reading. */
record RowChange(@Nullable CountedRow removed, @Nullable CountedRow added) {

    private static final StoredFormat FORMAT = new StoredFormat("change of a row", 1);

    static RowChange fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        byte[] removed = frame.bytesOrNull();
        byte[] added = frame.bytesOrNull();
        return new RowChange(withNote(removed, frame), withNote(added, frame));
    }

    byte[] toBytes() {
        return FORMAT.writer()
                .bytes(removed == null ? null : removed.bytes())
                .bytes(added == null ? null : added.bytes())
                .bytes(removed == null ? null : removed.note())
                .bytes(added == null ? null : added.note())
                .toBytes();
    }

    private static @Nullable CountedRow withNote(byte @Nullable [] row, FrameReader frame) {
        byte[] note = frame.hasMore() ? frame.bytesOrNull() : null;
        return row == null ? null : new CountedRow(row, note);
    }
}
