package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.runtime.internal.records.Undecoded;
import io.tributary.serde.internal.Codec;
import java.util.Arrays;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A held record as it is stored. Version 1 is written wherever it can say everything, so that the first release can take a
 * parked record over during a rolling deploy.
 *
 * @param awaited null if the step has not said yet what the record waits for
 * @param value the result of the step before; null for a delete, or if the step reads a topic
 * @param number its place in the order of arrival, or -1 if that is its key in the store
 * @param isSource whether the step read it from a topic, so that the source record has the value
 */
record StoredRecord(
        long deadline,
        HeldRecord.@Nullable Awaited awaited,
        SourceRecord source,
        long timestamp,
        Headers headers,
        byte @Nullable [] value,
        byte @Nullable [] key,
        long number,
        boolean isSource) {

    private static final StoredFormat FIRST = new StoredFormat("held record", 1);
    private static final StoredFormat FORMAT = new StoredFormat("held record", 2);
    private static final int AWAITS = 1;
    private static final int IS_SOURCE = 2;

    /** The codec is null if the step reads a topic. */
    static StoredRecord of(
            StepRecord record,
            @Nullable Codec values,
            long deadline,
            HeldRecord.@Nullable Awaited awaited,
            long number) {
        byte[] value = values == null
                ? null
                : record.value() instanceof Undecoded undecoded ? undecoded.bytes() : values.encode(record.value());
        return new StoredRecord(
                deadline,
                awaited,
                record.source(),
                record.timestamp(),
                record.headers(),
                value,
                record.keyBytes(),
                number,
                values == null);
    }

    static StoredRecord fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        long deadline = frame.int64();
        HeldRecord.Awaited awaited = new HeldRecord.Awaited(Bytes.wrap(frame.bytesOrNull()));
        SourceRecord source = SourceRecord.readFrom(frame);
        long timestamp = frame.int64();
        Headers headers = frame.headers();
        byte[] value = frame.bytesOrNull();
        if (!frame.hasMore()) {
            return new StoredRecord(
                    deadline, awaited, source, timestamp, headers, value, source.key(), -1, value == null);
        }
        int flags = frame.int32();
        return new StoredRecord(
                deadline,
                (flags & AWAITS) != 0 ? awaited : null,
                source,
                timestamp,
                headers,
                value,
                frame.bytesOrNull(),
                frame.int64(),
                (flags & IS_SOURCE) != 0);
    }

    StepRecord toRecord(Codec values) {
        return new StepRecord(
                source, key, null, value == null ? null : new Undecoded(value, values), timestamp, headers);
    }

    StoredRecord withCoordinatesOnly() {
        return new StoredRecord(
                deadline, awaited, source.coordinates(), timestamp, headers, value, key, number, isSource);
    }

    byte[] toBytes() {
        boolean fitsFirst =
                awaited != null && number < 0 && isSource == (value == null) && Arrays.equals(key, source.key());
        Bytes awaitedKey = awaited == null ? null : awaited.key();
        FrameWriter frame = (fitsFirst ? FIRST : FORMAT)
                .writer()
                .int64(deadline)
                .bytes(awaitedKey == null ? null : awaitedKey.get());
        source.writeTo(frame);
        frame.int64(timestamp).headers(headers).bytes(value);
        return (fitsFirst
                        ? frame
                        : frame.int32((awaited != null ? AWAITS : 0) | (isSource ? IS_SOURCE : 0))
                                .bytes(key)
                                .int64(number))
                .toBytes();
    }
}
