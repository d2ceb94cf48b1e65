package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.runtime.internal.records.Undecoded;
import io.tributary.serde.internal.Codec;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * A held record as it is stored. The lowest version that can say everything is written, so that an earlier release can
 * take the record over during a rolling deploy.
 *
 * @param awaited null if the step has not said yet what the record waits for
 * @param value the result of the step before; null for a delete, or if the step reads a topic
 * @param number its place in the order of arrival, or -1 if that is its key in the store
 * @param isSource whether the step read it from a topic, so that the source record has the value
 * @param sharedSource the key under which the store has the whole source, if this has only its coordinates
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
        boolean isSource,
        @Nullable Bytes sharedSource) {

    private static final StoredFormat FIRST = new StoredFormat("held record", 1);
    private static final StoredFormat SECOND = new StoredFormat("held record", 2);
    private static final StoredFormat FORMAT = new StoredFormat("held record", 3);
    private static final int AWAITS = 1;
    private static final int IS_SOURCE = 2;

    /** The codec is null if the step reads a topic. */
    static StoredRecord of(
            StepRecord record,
            @Nullable Codec values,
            long deadline,
            HeldRecord.@Nullable Awaited awaited,
            long number,
            @Nullable Bytes sharedSource) {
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
                values == null,
                sharedSource);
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
                    deadline, awaited, source, timestamp, headers, value, source.key(), -1, value == null, null);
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
                (flags & IS_SOURCE) != 0,
                frame.hasMore() ? Bytes.wrap(frame.bytes()) : null);
    }

    static byte[] writeShared(SourceRecord source) {
        FrameWriter frame = FORMAT.writer();
        source.writeTo(frame);
        return frame.toBytes();
    }

    static SourceRecord readShared(byte[] bytes) {
        return SourceRecord.readFrom(FORMAT.reader(bytes));
    }

    StepRecord toRecord(Codec values) {
        Supplier<@Nullable Object> decoder = () -> {
            Assert.state(!isSource, "The record was held when this step read a topic");
            return values.decode(value);
        };
        return new StepRecord(
                source,
                key,
                null,
                value == null && !isSource ? null : new Undecoded(value, decoder),
                timestamp,
                headers);
    }

    byte[] toBytes() {
        boolean fitsFirst = awaited != null
                && number < 0
                && sharedSource == null
                && isSource == (value == null)
                && Arrays.equals(key, source.key());
        Bytes awaitedKey = awaited == null ? null : awaited.key();
        FrameWriter frame = (fitsFirst ? FIRST : sharedSource == null ? SECOND : FORMAT)
                .writer()
                .int64(deadline)
                .bytes(awaitedKey == null ? null : awaitedKey.get());
        source.writeTo(frame);
        frame.int64(timestamp).headers(headers).bytes(value);
        if (!fitsFirst) {
            frame.int32((awaited != null ? AWAITS : 0) | (isSource ? IS_SOURCE : 0))
                    .bytes(key)
                    .int64(number);
        }
        return (sharedSource == null ? frame : frame.bytes(sharedSource.get())).toBytes();
    }
}
