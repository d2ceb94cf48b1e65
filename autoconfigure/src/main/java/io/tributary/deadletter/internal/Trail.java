package io.tributary.deadletter.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;

/**
 * Which of a source record's results a record is, so that a replay can find that one again.
 *
 * @param resumeAt the last aggregate or handler on the way, or empty; such a step cannot be run again
 * @param input what that step needs to give its result once more
 * @param element the record's number in each step since then that flattened, each followed by a dot
 */
public record Trail(String resumeAt, byte[] input, String element) {
    public static final Trail NONE = new Trail("", new byte[0], "");

    private static final StoredFormat FORMAT = new StoredFormat("trail", 1);

    public static Trail fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        return new Trail(frame.text(), frame.bytes(), frame.text());
    }

    public byte[] toBytes() {
        return FORMAT.writer().text(resumeAt).bytes(input).text(element).toBytes();
    }

    public Trail then(int number) {
        return new Trail(resumeAt, input, element + number + ".");
    }

    boolean isNone() {
        return resumeAt.isEmpty() && element.isEmpty();
    }
}
