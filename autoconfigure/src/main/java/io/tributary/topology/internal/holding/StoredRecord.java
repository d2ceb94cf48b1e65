package io.tributary.topology.internal.holding;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A held record as it is stored.
 *
 * @param awaitedKey the key of what the record waits for, such as a table's row
 * @param value the result of the step before; null if the step reads a topic, as the source record then has the value
 */
record StoredRecord(
        long deadline,
        byte @Nullable [] awaitedKey,
        SourceRecord source,
        long timestamp,
        Headers headers,
        byte @Nullable [] value) {

    private static final StoredFormat FORMAT = new StoredFormat("held record", 1);

    static StoredRecord fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        return new StoredRecord(
                frame.int64(),
                frame.bytesOrNull(),
                SourceRecord.readFrom(frame),
                frame.int64(),
                frame.headers(),
                frame.bytesOrNull());
    }

    byte[] toBytes() {
        FrameWriter frame = FORMAT.writer().int64(deadline).bytes(awaitedKey);
        source.writeTo(frame);
        return frame.int64(timestamp).headers(headers).bytes(value).toBytes();
    }
}
