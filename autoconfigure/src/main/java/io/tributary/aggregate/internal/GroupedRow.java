package io.tributary.aggregate.internal;

import io.tributary.internal.FrameReader;
import io.tributary.internal.FrameWriter;

/** A row as it is stored, with the group that it was counted in. */
record GroupedRow(byte[] group, byte[] row) {

    static GroupedRow fromBytes(byte[] bytes) {
        FrameReader frame = new FrameReader(bytes);
        return new GroupedRow(frame.bytes(), frame.bytes());
    }

    byte[] toBytes() {
        return new FrameWriter().bytes(group).bytes(row).toBytes();
    }
}
