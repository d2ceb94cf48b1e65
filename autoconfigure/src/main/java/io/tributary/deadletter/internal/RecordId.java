package io.tributary.deadletter.internal;

import io.tributary.internal.storage.StoredFormat;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * Tells one record in a chain from every other, and stays the same when its source is read again.
 *
 * @param offset -1 for a total that no one record has caused
 * @param digest tells apart the totals or events that have one source
 * @param elements its place in each list that it was split from
 */
public record RecordId(String topic, int partition, long offset, long digest, List<Integer> elements) {

    private static final StoredFormat FORMAT = new StoredFormat("identity of a record", 1);

    static RecordId of(SourceRecord source) {
        Origin origin = source.origin();
        byte[] total = source.offset() < 0 ? source.value() : null;
        long digest = source.offset() < 0 && total == null ? 0 : source.timestamp();
        for (Checksum checksum : List.of(new CRC32(), new CRC32C())) {
            checksum.update(origin.input());
            checksum.update(total == null ? new byte[0] : total);
            digest = Long.rotateLeft(digest, Integer.SIZE) ^ checksum.getValue();
        }
        return new RecordId(
                source.topic(),
                source.partition(),
                source.offset(),
                digest,
                origin.elements().stream().map(Origin.Element::number).toList());
    }

    /** The same bytes for all the elements of one record. */
    public byte[] ofWhole() {
        return FORMAT.writer()
                .text(topic)
                .int32(partition)
                .int64(offset)
                .int64(digest)
                .toBytes();
    }
}
