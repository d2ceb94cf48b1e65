package io.tributary.serde.internal;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.serde.internal.json.JsonSerde;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.function.SingletonSupplier;

/**
 * Reads a row that an aggregate has counted just as it was read then, since anything else would subtract what was never added.
 * Each row is stored with a note of the topic's settings at the time, and of its headers if they are needed.
 */
public final class StoredRows {

    private static final StoredFormat FORMAT = new StoredFormat("note on a row", 1);

    /** Ends the note of JSON that was read by today's rules. A row without it was read by those of the second release. */
    private static final int RULES = 3;

    private final RowCodec current;
    private final TopicSettings settings;
    private final ResolvableType type;
    private final SerdeChooser chooser;
    private final TopicWarnings muted;
    private final Supplier<RowCodec> firstRelease;
    private final Map<Reading, RowCodec> codecs = new ConcurrentHashMap<>();
    private final byte[] withoutHeaders;

    StoredRows(
            RowCodec current, TopicSettings settings, ResolvableType type, SerdeChooser chooser, TopicWarnings muted) {
        this.current = current;
        this.settings = settings;
        this.type = type;
        this.chooser = chooser;
        this.muted = muted;
        this.firstRelease = SingletonSupplier.of(() -> new RowCodec(
                chooser.byType(
                        muted.topic(),
                        new SerdeRequest(type, false, null, SerdeRequest.Strictness.TOLERANT, muted),
                        () -> new JsonSerde(chooser.mappers().firstRelease(), type, muted)),
                type.toClass()));
        boolean hasDefaults = settings.format() == null
                && settings.epochUnit() == null
                && current.codec().origin() == Codec.Origin.KAFKA;
        this.withoutHeaders = hasDefaults ? new byte[0] : write(HeaderSets.empty());
        // Serde beans are best created at startup, and not on a stream thread.
        RowCodec unused = codecFor(
                new Reading(Objects.toString(settings.format(), ""), Objects.toString(settings.epochUnit(), ""), true));
    }

    /** How a row is read as it arrives. */
    public RowCodec current() {
        return current;
    }

    /** The note for a row that arrives now. It is empty if there is nothing to say. */
    public byte[] note(Headers headers) {
        return current.needsHeaders() ? write(headers) : withoutHeaders;
    }

    /** A row without a note was stored by the first release. */
    public @Nullable Object read(byte[] row, byte @Nullable [] note) {
        if (note == null) {
            return (settings.valueSerde() != null ? current : firstRelease.get()).decode(row, null);
        }
        if (note.length == 0) {
            return codecFor(new Reading("", "", false)).decode(row, null);
        }
        FrameReader frame = FORMAT.reader(note);
        String format = frame.text();
        String unit = frame.text();
        Headers headers = frame.headers();
        return codecFor(new Reading(format, unit, frame.hasMore())).decode(row, headers);
    }

    private byte[] write(Headers headers) {
        FrameWriter frame = FORMAT.writer()
                .text(Objects.toString(settings.format(), ""))
                .text(Objects.toString(settings.epochUnit(), ""))
                .headers(headers);
        return (current.codec().origin() == Codec.Origin.JSON ? frame.int32(RULES) : frame).toBytes();
    }

    private RowCodec codecFor(Reading reading) {
        return settings.valueSerde() != null
                ? current
                : codecs.computeIfAbsent(reading, unused -> {
                    SerdeRequest again = new SerdeRequest(
                            type,
                            false,
                            reading.unit().isEmpty() ? null : TopicSettings.EpochUnit.valueOf(reading.unit()),
                            reading.isToday()
                                    ? SerdeRequest.Strictness.TOLERANT
                                    : SerdeRequest.Strictness.AS_SECOND_RELEASE,
                            muted);
                    return new RowCodec(
                            chooser.choose(muted.topic(), again, "value-serde", null, Text.orNull(reading.format())),
                            type.toClass());
                });
    }

    private record Reading(String format, String unit, boolean isToday) {}
}
