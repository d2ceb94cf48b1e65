package io.tributary.deadletter.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import java.util.ArrayList;
import java.util.List;

/**
 * Which of a source record's results a record is, so that a replay can find that one again.
 *
 * @param resumeAt the last aggregate or handler on the way, or empty; such a step cannot be run again
 * @param input what that step needs to give its result once more
 * @param elements the record's place in each step since then that flattened
 * @param row tells it from other rows with its key, once a step has split or re-keyed rows; else empty
 */
public record Origin(String resumeAt, byte[] input, List<Element> elements, byte[] row) {
    public static final Origin NONE = new Origin("", new byte[0], List.of());

    private static final StoredFormat FORMAT = new StoredFormat("trail", 1);

    public Origin(String resumeAt, byte[] input, List<Element> elements) {
        this(resumeAt, input, elements, new byte[0]);
    }

    public static Origin fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        String resumeAt = frame.text();
        byte[] input = frame.bytes();
        List<Element> elements = new ArrayList<>();
        for (int left = frame.int32(); left > 0; left--) {
            elements.add(new Element(frame.int32(), frame.int32(), frame.int64()));
        }
        return new Origin(resumeAt, input, elements, frame.hasMore() ? frame.bytes() : new byte[0]);
    }

    public byte[] toBytes() {
        FrameWriter frame = FORMAT.writer().text(resumeAt).bytes(input).int32(elements.size());
        elements.forEach(
                element -> frame.int32(element.number()).int32(element.count()).int64(element.others()));
        return (hasRow() ? frame.bytes(row) : frame).toBytes();
    }

    public Origin then(Element element) {
        List<Element> longer = new ArrayList<>(elements);
        longer.add(element);
        return new Origin(resumeAt, input, longer, row);
    }

    public Origin withRow(byte[] id) {
        return new Origin(resumeAt, input, elements, id);
    }

    public boolean hasRow() {
        return row.length > 0;
    }

    /** With the other's place among the results of their common source. */
    public Origin withElementsOf(Origin other) {
        return new Origin(resumeAt, input, other.elements, other.row);
    }

    public boolean isNone() {
        return resumeAt.isEmpty() && elements.isEmpty() && !hasRow();
    }

    /**
     * The place of an element in its list.
     *
     * @param others a digest of the rest of the list. The element itself may change, since that is how it is mended
     */
    public record Element(int number, int count, long others) {}
}
