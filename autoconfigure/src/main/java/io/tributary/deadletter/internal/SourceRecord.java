package io.tributary.deadletter.internal;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** A source record as it was read. It travels with the record through every step, for the sake of dead letters. */
public record SourceRecord(
        String topic,
        int partition,
        long offset,
        long timestamp,
        byte @Nullable [] key,
        byte @Nullable [] value,
        Headers headers) {

    private static final String COORDINATES_ONLY = "tributary_coordinates_only";

    public static SourceRecord readFrom(FrameReader frame) {
        return new SourceRecord(
                frame.text(),
                frame.int32(),
                frame.int64(),
                frame.int64(),
                frame.bytesOrNull(),
                frame.bytesOrNull(),
                frame.headers());
    }

    /** For where the whole record does not fit. */
    public SourceRecord coordinates() {
        return new SourceRecord(
                topic,
                partition,
                offset,
                timestamp,
                null,
                null,
                HeaderSets.empty().add(COORDINATES_ONLY, null));
    }

    boolean isWhole() {
        return key != null || value != null || headers.lastHeader(COORDINATES_ONLY) == null;
    }

    public void writeTo(FrameWriter frame) {
        frame.text(topic)
                .int32(partition)
                .int64(offset)
                .int64(timestamp)
                .bytes(key)
                .bytes(value)
                .headers(headers);
    }

    @Override
    public String toString() {
        return topic + "-" + partition + "@" + offset;
    }
}
