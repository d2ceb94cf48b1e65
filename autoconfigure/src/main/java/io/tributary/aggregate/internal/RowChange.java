package io.tributary.aggregate.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import org.jspecify.annotations.Nullable;

/** One group's whole update, as it crosses the repartition topic. The notes and the source come last, where the first
 * release stops reading.
 *
 * @param source what caused it, for the dead letters of following steps; null if there are none
 */
record RowChange(
        @Nullable CountedRow removed,
        @Nullable CountedRow added,
        @Nullable SourceRecord source) {

    private static final StoredFormat FORMAT = new StoredFormat("change of a row", 1);

    static RowChange fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        byte[] removed = frame.bytesOrNull();
        byte[] added = frame.bytesOrNull();
        return new RowChange(
                withNote(removed, frame),
                withNote(added, frame),
                frame.hasMore() ? SourceRecord.readFrom(frame) : null);
    }

    byte[] toBytes() {
        FrameWriter frame = FORMAT.writer()
                .bytes(removed == null ? null : removed.bytes())
                .bytes(added == null ? null : added.bytes())
                .bytes(removed == null ? null : removed.note())
                .bytes(added == null ? null : added.note());
        if (source != null) {
            source.writeTo(frame);
        }
        return frame.toBytes();
    }

    private static @Nullable CountedRow withNote(byte @Nullable [] row, FrameReader frame) {
        byte[] note = frame.hasMore() ? frame.bytesOrNull() : null;
        return row == null ? null : new CountedRow(row, note);
    }
}
