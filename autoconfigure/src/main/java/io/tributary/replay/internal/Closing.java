package io.tributary.replay.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The closing of one letter, as the topic of closed letters has it.
 *
 * @param topicId that of the dead-letter topic, so that the letters of a later one with the same name stay open
 * @param request tells the call that closed it from any other that tried
 */
record Closing(String topicId, LetterId letter, String request) {
    /** The refusal of a request whose row is being watched from now on. */
    static final String ASK_AGAIN = "";

    private static final StoredFormat FORMAT = new StoredFormat("closing of a dead letter", 1);

    private static final Pattern KEY = Pattern.compile("(\\S*) (\\d{1,9})-(\\d{1,18})");

    static Closing readFrom(FrameReader frame) {
        return new Closing(frame.text(), new LetterId(frame.int32(), frame.int64()), frame.text());
    }

    static FrameReader reader(byte[] bytes) {
        return FORMAT.reader(bytes);
    }

    /** The letter of that topic which a {@link #key} names, if it is one. */
    static @Nullable LetterId letterIn(byte @Nullable [] key, String topicId) {
        Matcher parts = KEY.matcher(key == null ? "" : new String(key, UTF_8));
        return parts.matches() && parts.group(1).equals(topicId)
                ? new LetterId(Integer.parseInt(parts.group(2)), Long.parseLong(parts.group(3)))
                : null;
    }

    /**
     * The id under which a request is refused. The topic has other notes beside closings, each under an id that no dead-letter
     * topic has, so that every release skips those that it does not know.
     */
    static String refusals(String topicId) {
        return "refused:" + topicId;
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
