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
 * @param places the record's place in each step since then that flattened
 */
public record Trail(String resumeAt, byte[] input, List<Place> places) {
    public static final Trail NONE = new Trail("", new byte[0], List.of());

    private static final StoredFormat FORMAT = new StoredFormat("trail", 1);

    public static Trail fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        String resumeAt = frame.text();
        byte[] input = frame.bytes();
        List<Place> places = new ArrayList<>();
        for (int left = frame.int32(); left > 0; left--) {
            places.add(new Place(frame.int32(), frame.int32(), frame.int64()));
        }
        return new Trail(resumeAt, input, places);
    }

    public byte[] toBytes() {
        FrameWriter frame = FORMAT.writer().text(resumeAt).bytes(input).int32(places.size());
        places.forEach(place -> frame.int32(place.number()).int32(place.count()).int64(place.others()));
        return frame.toBytes();
    }

    public Trail then(Place place) {
        List<Place> longer = new ArrayList<>(places);
        longer.add(place);
        return new Trail(resumeAt, input, longer);
    }

    boolean isNone() {
        return resumeAt.isEmpty() && places.isEmpty();
    }

    /**
     * The place of an element in its list.
     *
     * @param others a digest of the rest of the list. The element itself may change, since that is how it is mended
     */
    public record Place(int number, int count, long others) {}
}
