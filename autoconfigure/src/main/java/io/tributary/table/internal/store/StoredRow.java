package io.tributary.table.internal.store;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A row as it is stored, after Kafka's timestamp. Mostly that is just the record's value. If the table's deserializer
 * may need the record's headers, and it has any, both are framed behind a mark.
 */
public record StoredRow(byte[] value, @Nullable Headers headers) {

    private static final byte[] MARK = {(byte) 0xFF, 't', 'r', 'i', 'b', 'h', 'd', 'r'};
    private static final StoredFormat FORMAT = new StoredFormat("row with headers", 1);

    public static StoredRow fromBytes(byte[] stored) {
        if (stored.length <= MARK.length || !Arrays.equals(stored, 0, MARK.length, MARK, 0, MARK.length)) {
            return new StoredRow(stored, null);
        }
        FrameReader frame = FORMAT.reader(Arrays.copyOfRange(stored, MARK.length, stored.length));
        return new StoredRow(frame.bytes(), frame.headers());
    }

    byte[] toBytes() {
        if (headers == null || !headers.iterator().hasNext()) {
            return value;
        }
        byte[] frame = FORMAT.writer().bytes(value).headers(headers).toBytes();
        return ByteBuffer.allocate(MARK.length + frame.length)
                .put(MARK)
                .put(frame)
                .array();
    }
}
