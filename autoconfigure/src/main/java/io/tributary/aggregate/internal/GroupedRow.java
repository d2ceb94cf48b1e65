package io.tributary.aggregate.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;

/** A row as it is stored, with the group that it was counted in. */
record GroupedRow(byte[] group, CountedRow row) {

    private static final StoredFormat FORMAT = new StoredFormat("row of an aggregate", 1);

    static GroupedRow fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        return new GroupedRow(
                frame.bytes(), new CountedRow(frame.bytes(), frame.hasMore() ? frame.bytesOrNull() : null));
    }

    byte[] toBytes() {
        return FORMAT.writer().bytes(group).bytes(row.bytes()).bytes(row.note()).toBytes();
    }
}
