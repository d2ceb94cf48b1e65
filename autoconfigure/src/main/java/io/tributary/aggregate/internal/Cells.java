package io.tributary.aggregate.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** How a total is named in the stores. Each sort has names of its own, so that none reads another's after a deploy. */
enum Cells {
    /** By the group alone. */
    OF_ROWS(""),
    OF_ALL_EVENTS("\0a"),
    OF_RECENT_EVENTS("\0r"),
    /** By the group, a start and an end. */
    WINDOWS("\0w");

    private static final int SPAN = 2 * Long.BYTES;

    private final String prefix;

    Cells(String prefix) {
        this.prefix = prefix;
    }

    byte[] of(byte[] group) {
        return prefix.isEmpty()
                ? group
                : ByteBuffer.allocate(prefix.length() + group.length)
                        .put(prefix.getBytes(UTF_8))
                        .put(group)
                        .array();
    }

    static byte[] ofWindow(byte[] group, Span span) {
        byte[] start = WINDOWS.of(group);
        return ByteBuffer.allocate(start.length + SPAN)
                .put(start)
                .putLong(span.start())
                .putLong(span.end())
                .array();
    }

    static Span spanOf(byte[] window) {
        ByteBuffer end = ByteBuffer.wrap(window, window.length - SPAN, SPAN);
        return new Span(end.getLong(), end.getLong());
    }

    boolean has(byte[] cell) {
        return cell.length >= prefix.length() + (this == WINDOWS ? SPAN : 0)
                && (prefix.isEmpty() || (cell[0] == 0 && cell[1] == prefix.charAt(1)));
    }

    byte[] groupOf(byte[] cell) {
        return prefix.isEmpty()
                ? cell
                : Arrays.copyOfRange(cell, prefix.length(), cell.length - (this == WINDOWS ? SPAN : 0));
    }
}
