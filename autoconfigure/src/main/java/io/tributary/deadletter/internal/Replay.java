package io.tributary.deadletter.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;

/**
 * Marks a record as the replay of a dead letter.
 *
 * @param step the bean name of the step that it is meant for
 * @param attempts how often it has failed so far
 */
public record Replay(String step, int attempts, boolean forced, Origin wanted) {
    private static final StoredFormat FORMAT = new StoredFormat("replay", 1);

    static Replay fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        return new Replay(frame.text(), frame.int32(), frame.int32() != 0, Origin.fromBytes(frame.bytes()));
    }

    /** Whether the step itself gives the record, by the key in {@code wanted}, so that no earlier step need run. */
    public boolean resumesAtItsStep() {
        return wanted.resumeAt().equals(step);
    }

    byte[] toBytes() {
        return FORMAT.writer()
                .text(step)
                .int32(attempts)
                .int32(forced ? 1 : 0)
                .bytes(wanted.toBytes())
                .toBytes();
    }
}
