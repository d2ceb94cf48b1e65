package io.tributary.runtime.internal;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The line of held records for each key. Only the first of a line can be tried. Records without a key have no order. */
final class KeyOrder {

    private final Map<Bytes, Line> lines = new HashMap<>();
    private int size;
    private long bytes;
    private int waiting;
    private long waitingBytes;

    int size() {
        return size;
    }

    /** The records in lines whose first waits for something that only time will bring. */
    int waiting() {
        return waiting;
    }

    /** The other records, which the step has yet to work through. */
    int backlog() {
        return size - waiting;
    }

    long backlogBytes() {
        return bytes - waitingBytes;
    }

    boolean hasKey(byte @Nullable [] key) {
        return size > 0 && key != null && lines.containsKey(Bytes.wrap(key));
    }

    Line lineOf(byte @Nullable [] key) {
        return key == null ? new Line(null) : lines.computeIfAbsent(Bytes.wrap(key), Line::new);
    }

    /** Whether the record is the first of its line. */
    boolean add(HeldRecord record) {
        HeldRecord before = record.line.last;
        if (before != null) {
            before.next = record;
        }
        record.line.last = record;
        count(record, 1);
        return before == null;
    }

    /** Removes the first of a line, and returns the one that now is. */
    @Nullable
    HeldRecord remove(HeldRecord first) {
        count(first, -1);
        if (first.next == null) {
            lines.remove(first.line.key);
        }
        return first.next;
    }

    void setWaiting(Line line, boolean waits) {
        if (line.waits != waits) {
            line.waits = waits;
            waiting += waits ? line.size : -line.size;
            waitingBytes += waits ? line.bytes : -line.bytes;
        }
    }

    private void count(HeldRecord record, int sign) {
        long weight = (long) sign * record.size;
        size += sign;
        bytes += weight;
        record.line.size += sign;
        record.line.bytes += weight;
        if (record.line.waits) {
            waiting += sign;
            waitingBytes += weight;
        }
    }

    /** The held records with one key. */
    static final class Line {
        private final @Nullable Bytes key;
        private @Nullable HeldRecord last;
        private int size;
        private long bytes;
        private boolean waits;

        private Line(@Nullable Bytes key) {
            this.key = key;
        }
    }
}
