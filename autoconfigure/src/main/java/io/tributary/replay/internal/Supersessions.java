package io.tributary.replay.internal;

import io.tributary.runtime.internal.records.PartitionedValue;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.streams.processor.api.Record;

/**
 * The notes by which views close their own letters. A step never learns a letter's offset, so a note names the token in its
 * header. The two topics do not show a transaction at the same moment, so a note may be read before its letter.
 */
public final class Supersessions {

    /** Stands in the place of the dead-letter topic's id. */
    static final String ID = "superseded";

    /** As long as a broker lets a transaction last. After that, the letter has expired or was closed before. */
    private static final Duration PATIENCE = Duration.ofMinutes(15);

    private static final long TOKENS = 1_000_000_000_000_000_000L;

    /** So many are read before their letters are looked for. */
    private static final int MOST_NEW = 100_000;

    /** Each token, with the time of its note. */
    private final Map<Long, Long> unmatched = new HashMap<>();

    private int added;

    Supersessions() {}

    public static long newToken() {
        return ThreadLocalRandom.current().nextLong(1, TOKENS);
    }

    /** For the sink of {@link Output#CLOSED_LETTERS}. */
    public static Record<byte[], Object> note(long token, long now) {
        Closing closing = new Closing(ID, new LetterId(0, token), "");
        return new Record<>(
                closing.key(),
                new PartitionedValue(
                        Long.hashCode(token) & Integer.MAX_VALUE,
                        closing.write().toBytes()),
                now);
    }

    void add(Closing note, long time) {
        unmatched.put(note.letter().offset(), time);
        added++;
    }

    boolean isFull() {
        return added >= MOST_NEW;
    }

    /** Whether a note closes the letter with this token. It answers so only once. */
    boolean take(long token) {
        return token != 0 && unmatched.remove(token) != null;
    }

    /** Closes the letters that were read before their notes. */
    void closeIn(Collection<LetterColumns> partitions) {
        if (added > 0) {
            partitions.forEach(columns -> columns.closeByToken(this::take));
        }
        added = 0;
    }

    /** Comes when all letters have been read. Returns whether no note is left that a later one may match. */
    boolean areSettled() {
        unmatched.values().removeIf(time -> time < System.currentTimeMillis() - PATIENCE.toMillis());
        return unmatched.isEmpty();
    }
}
