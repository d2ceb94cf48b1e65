package io.tributary.command.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import org.jspecify.annotations.Nullable;

/**
 * The value of a record in the outbox. The record's headers are the response's own, and its key is the destination.
 *
 * @param partition the partition that the caller asked for, or -1
 */
public record OutboxEntry(String topic, int partition, byte @Nullable [] value) {

    private static final StoredFormat FORMAT = new StoredFormat("outbox entry", 1);

    public static OutboxEntry fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        return new OutboxEntry(frame.text(), frame.int32(), frame.bytesOrNull());
    }

    public byte[] toBytes() {
        return FORMAT.writer().text(topic).int32(partition).bytes(value).toBytes();
    }
}
