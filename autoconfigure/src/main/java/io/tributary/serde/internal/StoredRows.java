package io.tributary.serde.internal;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/**
 * Reads a row that an aggregate has counted just as it was read then, since anything else would subtract what was never
 * added. Each row is stored with a note of the topic's settings at the time, and of its headers if they are needed.
 */
public final class StoredRows {

    private static final StoredFormat FORMAT = new StoredFormat("note on a row", 1);

    private final RowCodec current;
    private final TopicSettings settings;
    private final Supplier<RowCodec> firstRelease;
    private final BiFunction<@Nullable String, TopicSettings.@Nullable EpochUnit, RowCodec> underSettings;
    private final Map<String, RowCodec> bySettings = new ConcurrentHashMap<>();

    StoredRows(
            RowCodec current,
            TopicSettings settings,
            Supplier<RowCodec> firstRelease,
            BiFunction<@Nullable String, TopicSettings.@Nullable EpochUnit, RowCodec> underSettings) {
        this.current = current;
        this.settings = settings;
        this.firstRelease = SingletonSupplier.of(firstRelease);
        this.underSettings = underSettings;
        // Serde beans are best created at startup, and not on a stream thread.
        RowCodec unused = codecFor(Objects.toString(settings.format(), ""), Objects.toString(settings.epochUnit(), ""));
    }

    /** How a row is read as it arrives. */
    public RowCodec current() {
        return current;
    }

    /** The note for a row that arrives now. It is empty if there is nothing to say. */
    public byte[] note(Headers headers) {
        if (settings.format() == null && settings.epochUnit() == null && !current.needsHeaders()) {
            return new byte[0];
        }
        return FORMAT.writer()
                .text(Objects.toString(settings.format(), ""))
                .text(Objects.toString(settings.epochUnit(), ""))
                .headers(current.needsHeaders() ? headers : HeaderSets.empty())
                .toBytes();
    }

    /** A row without a note was stored by the first release. */
    public @Nullable Object read(byte[] row, byte @Nullable [] note) {
        if (note == null || note.length == 0) {
            return (note == null ? firstRelease.get() : codecFor("", "")).decode(row, null);
        }
        FrameReader frame = FORMAT.reader(note);
        return codecFor(frame.text(), frame.text()).decode(row, frame.headers());
    }

    private RowCodec codecFor(String format, String unit) {
        return bySettings.computeIfAbsent(
                unit.isEmpty() ? format : format + " " + unit,
                unused -> underSettings.apply(
                        Text.orNull(format), unit.isEmpty() ? null : TopicSettings.EpochUnit.valueOf(unit)));
    }
}
