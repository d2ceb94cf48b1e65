package io.tributary.deadletter.internal;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.cluster.TopicLimit;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import java.util.List;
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
        Headers headers,
        Origin origin,
        @Nullable Replay replay) {
    public static final int FEW_COPIES = 8;
    private static final int SMALL = 1 << 10;
    private static final int CHEAP = 256 << 10;
    private static final String COORDINATES_ONLY = "tributary_coordinates_only";

    /** In a stored record, these two headers hold what the first release's format has no place for. */
    private static final String TRAIL = "tributary_stored_trail";

    private static final String REPLAY = "tributary_stored_replay";

    public SourceRecord(
            String topic,
            int partition,
            long offset,
            long timestamp,
            byte @Nullable [] key,
            byte @Nullable [] value,
            Headers headers) {
        this(topic, partition, offset, timestamp, key, value, headers, Origin.NONE, null);
    }

    public static SourceRecord readFrom(FrameReader frame) {
        SourceRecord plain = new SourceRecord(
                frame.text(),
                frame.int32(),
                frame.int64(),
                frame.int64(),
                frame.bytesOrNull(),
                frame.bytesOrNull(),
                frame.headers());
        byte[] origin = HeaderSets.bytes(plain.headers, TRAIL);
        byte[] replay = HeaderSets.bytes(plain.headers, REPLAY);
        plain.headers.remove(TRAIL).remove(REPLAY);
        return plain.with(
                origin == null ? Origin.NONE : Origin.fromBytes(origin),
                replay == null ? null : Replay.fromBytes(replay));
    }

    public SourceRecord with(Origin newOrigin, @Nullable Replay newReplay) {
        return new SourceRecord(topic, partition, offset, timestamp, key, value, headers, newOrigin, newReplay);
    }

    public SourceRecord withKey(byte @Nullable [] other) {
        return new SourceRecord(topic, partition, offset, timestamp, other, value, headers, origin, replay);
    }

    public SourceRecord asDelete() {
        return new SourceRecord(topic, partition, offset, timestamp, key, null, headers, origin, replay);
    }

    /** For a result of an aggregate or a handler. */
    public SourceRecord resumingAt(String step, byte[] input) {
        return with(new Origin(step, input, List.of()), replay);
    }

    public RecordId id() {
        return RecordId.of(this);
    }

    /** About how many records it has been split into on the way here. */
    public long copies() {
        long copies = 1;
        for (Origin.Element element : origin.elements()) {
            copies = Math.min(Integer.MAX_VALUE, copies * element.count());
        }
        return copies;
    }

    /** About how many bytes a copy takes. */
    public long size() {
        return TopicLimit.size(key, value, headers) + origin.input().length;
    }

    /** What each of so many results takes along to a topic: the whole record, unless the copies would be out of all proportion. */
    public SourceRecord forOneOf(long results) {
        return results <= FEW_COPIES || size() <= SMALL || size() * results <= CHEAP ? this : coordinates();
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
                HeaderSets.empty().add(COORDINATES_ONLY, null),
                origin,
                replay);
    }

    boolean isWhole() {
        return key != null || value != null || headers.lastHeader(COORDINATES_ONLY) == null;
    }

    public void writeTo(FrameWriter frame) {
        Headers stored = HeaderSets.copyOf(headers).remove(TRAIL).remove(REPLAY);
        if (!origin.isNone()) {
            stored.add(TRAIL, origin.toBytes());
        }
        if (replay != null) {
            stored.add(REPLAY, replay.toBytes());
        }
        frame.text(topic)
                .int32(partition)
                .int64(offset)
                .int64(timestamp)
                .bytes(key)
                .bytes(value)
                .headers(stored);
    }

    @Override
    public String toString() {
        return topic + "-" + partition + "@" + offset;
    }
}
