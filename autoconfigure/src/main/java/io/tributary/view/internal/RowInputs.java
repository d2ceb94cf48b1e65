package io.tributary.view.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.runtime.internal.StoredRecords;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.runtime.internal.records.Undecoded;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Turns a row's latest record into bytes and back. Every result writes them to the changelog again, so they repeat nothing.
 *
 * @param values null if the view reads a topic, so that the source record is all that must be kept
 */
record RowInputs(@Nullable Codec values) {

    private static final StoredFormat FORMAT = new StoredFormat("input of a view", 1);

    /** Fails startup if the step's input could not be read back. */
    static RowInputs of(PlannedStep step, String changelog, Codecs codecs) {
        return new RowInputs(StoredRecords.of(step, changelog, codecs).values());
    }

    boolean areSourceRecords() {
        return values == null;
    }

    /** The key is left to the row's id, and the mark of a replay is left out. */
    byte[] toBytes(StepRecord record) {
        SourceRecord source = record.source();
        FrameWriter frame = FORMAT.writer();
        if (values == null) {
            source.withKey(null).with(source.origin(), null).writeTo(frame);
            return frame.toBytes();
        }
        source.forOneOf(source.copies()).with(source.origin(), null).writeTo(frame);
        return frame.int64(record.timestamp())
                .headers(record.headers())
                .bytes(
                        record.value() instanceof Undecoded undecoded
                                ? undecoded.bytes()
                                : values.encode(record.value()))
                .toBytes();
    }

    StepRecord fromBytes(Bytes id, byte[] stored) {
        FrameReader frame = FORMAT.reader(stored);
        SourceRecord source = SourceRecord.readFrom(frame);
        Codec codec = values;
        if (codec == null) {
            return StepRecord.of(source.withKey(ViewRow.keyIn(id)));
        }
        long timestamp = frame.int64();
        Headers headers = frame.headers();
        byte[] value = frame.bytesOrNull();
        return new StepRecord(
                source,
                ViewRow.keyIn(id),
                null,
                value == null ? null : new Undecoded(value, () -> codec.decode(value)),
                timestamp,
                headers);
    }
}
