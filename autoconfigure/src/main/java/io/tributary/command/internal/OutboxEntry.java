package io.tributary.command.internal;

import io.tributary.internal.FrameReader;
import io.tributary.internal.FrameWriter;
import org.jspecify.annotations.Nullable;

/**
 * The value of a record in the outbox. The record's headers are the response's own, and its key is the destination.
 *
 * @param partition the partition that the caller asked for, or -1
 */
public record OutboxEntry(String topic, int partition, byte @Nullable [] value) {

    public static OutboxEntry fromBytes(byte[] bytes) {
        FrameReader frame = new FrameReader(bytes);
        return new OutboxEntry(frame.text(), frame.int32(), frame.bytesOrNull());
    }

    public static String topicOf(String applicationId) {
        return applicationId + ".outbox";
    }

    public byte[] toBytes() {
        return new FrameWriter().text(topic).int32(partition).bytes(value).toBytes();
    }
}
