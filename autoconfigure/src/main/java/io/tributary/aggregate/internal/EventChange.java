package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What a total of events is told, as it crosses the repartition topic.
 *
 * @param time the event's own, or the time up to which a tick goes
 * @param arrival when the event's record was written
 * @param cell the total that a tick or a replay is for
 * @param source what caused it, for dead letters; null if there can be none
 */
record EventChange(
        long time,
        long arrival,
        @Nullable CountedRow event,
        byte @Nullable [] cell,
        @Nullable SourceRecord source) {

    private static final StoredFormat FORMAT = new StoredFormat("event of an aggregate", 1);

    static EventChange fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        long time = frame.int64();
        long arrival = frame.int64();
        byte[] cell = frame.bytesOrNull();
        byte[] note = frame.bytesOrNull();
        byte[] event = frame.bytesOrNull();
        SourceRecord source = frame.hasMore() ? SourceRecord.readFrom(frame) : null;
        return new EventChange(
                time,
                arrival,
                cell != null
                        ? null
                        : new CountedRow(
                                event != null
                                        ? event
                                        : requireNonNull(requireNonNull(source).value()),
                                note),
                cell,
                source);
    }

    /** An event that is its source's value is written only there. */
    byte[] toBytes() {
        boolean isInSource = event != null && source != null && Arrays.equals(event.bytes(), source.value());
        FrameWriter frame = FORMAT.writer(256)
                .int64(time)
                .int64(arrival)
                .bytes(cell)
                .bytes(event == null ? null : event.note())
                .bytes(event == null || isInSource ? null : event.bytes());
        if (source != null) {
            source.writeTo(frame);
        }
        return frame.toBytes();
    }

    EventChange with(@Nullable SourceRecord other) {
        return new EventChange(time, arrival, event, cell, other);
    }
}
