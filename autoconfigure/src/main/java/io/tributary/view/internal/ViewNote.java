package io.tributary.view.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a task stores about its view as a whole.
 *
 * @param code the digest of the code that all rows have been run with, or zero while they are being run anew
 * @param since when the view began. Its topics may have a result for an older row from before that
 * @param tables the topics that its steps have looked up
 */
record ViewNote(long code, long since, Set<String> tables) {

    /** Comes before the id of any row. */
    static final byte[] KEY = {0};

    private static final StoredFormat FORMAT = new StoredFormat("note of a view", 1);

    static ViewNote fromBytes(byte[] stored) {
        FrameReader frame = FORMAT.reader(stored);
        return new ViewNote(
                frame.int64(),
                frame.int64(),
                Stream.generate(frame::text).limit(frame.int32()).collect(Collectors.toSet()));
    }

    byte[] toBytes() {
        FrameWriter frame = FORMAT.writer().int64(code).int64(since).int32(tables.size());
        tables.stream().sorted().forEach(frame::text);
        return frame.toBytes();
    }

    ViewNote withCode(long other) {
        return new ViewNote(other, since, tables);
    }

    ViewNote withTable(String topic) {
        return new ViewNote(
                code, since, Stream.concat(tables.stream(), Stream.of(topic)).collect(Collectors.toSet()));
    }
}
