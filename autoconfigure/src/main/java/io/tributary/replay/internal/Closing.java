package io.tributary.replay.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;

/**
 * The closing of one letter, as the topic of closed letters has it.
 *
 * @param topicId that of the dead-letter topic, so that the letters of a later one with the same name stay open
 * @param request tells the call that closed it from any other that tried
 */
record Closing(String topicId, LetterId letter, String request) {
    private static final StoredFormat FORMAT = new StoredFormat("closing of a dead letter", 1);

    static Closing readFrom(FrameReader frame) {
        return new Closing(frame.text(), new LetterId(frame.int32(), frame.int64()), frame.text());
    }

    static FrameReader reader(byte[] bytes) {
        return FORMAT.reader(bytes);
    }

    byte[] key() {
        return (topicId + " " + letter).getBytes(UTF_8);
    }

    /** A request for a replay has the source record after this. */
    FrameWriter write() {
        return FORMAT.writer()
                .text(topicId)
                .int32(letter.partition())
                .int64(letter.offset())
                .text(request);
    }
}
