package io.tributary.table.internal.store;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import java.util.HashMap;
import java.util.Map;

/**
 * What a store was filled from, and how far.
 *
 * @param reading how keys and rows were read; any other way needs another store
 * @param currentAt when the store was last known to be up to date
 * @param contested whether a key may have records in several partitions
 * @param offsets the next one to read, for every partition
 * @param landmarks for each partition of which a record is known
 */
public record Checkpoint(
        String topicId,
        String reading,
        long currentAt,
        boolean contested,
        Map<Integer, Long> offsets,
        Map<Integer, Landmark> landmarks) {

    private static final StoredFormat FORMAT = new StoredFormat("checkpoint of a table", 1);

    public Checkpoint(String topicId, String reading, long currentAt, boolean contested, Map<Integer, Long> offsets) {
        this(topicId, reading, currentAt, contested, offsets, new HashMap<>());
    }

    static Checkpoint fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        Checkpoint read =
                new Checkpoint(frame.text(), frame.text(), frame.int64(), frame.int32() == 1, new HashMap<>());
        for (int count = frame.int32(); count > 0; count--) {
            read.offsets.put(frame.int32(), frame.int64());
        }
        while (frame.hasMore()) {
            read.landmarks.put(frame.int32(), new Landmark(frame.int64(), frame.int64()));
        }
        return read;
    }

    byte[] toBytes() {
        FrameWriter frame = FORMAT.writer()
                .text(topicId)
                .text(reading)
                .int64(currentAt)
                .int32(contested ? 1 : 0)
                .int32(offsets.size());
        offsets.forEach((partition, offset) -> frame.int32(partition).int64(offset));
        landmarks.forEach(
                (partition, last) -> frame.int32(partition).int64(last.offset()).int64(last.digest()));
        return frame.toBytes();
    }
}
