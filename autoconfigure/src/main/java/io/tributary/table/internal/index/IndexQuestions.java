package io.tributary.table.internal.index;

import io.tributary.internal.Text;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.table.UnreadableRowException;
import io.tributary.table.internal.follow.LookupSource;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** An index's queries, as a step that follows it stores them and asks them again. */
record IndexQuestions(int id, String topic, Function<Query, Matches> index, Function<Query, String> asked)
        implements LookupSource {
    private static final StoredFormat FORMAT = new StoredFormat("followed query", 1);

    /** Keys that agree this far share their trigger, which bounds the triggers of a lookup by prefix. */
    private static final int LONGEST_TRIGGER = 128;

    static byte[] toBytes(Query query) {
        return FORMAT.writer()
                .bytes(query.key())
                .bytes(query.at())
                .int32(query.longestPrefix() ? -query.limit() : query.limit())
                .toBytes();
    }

    @Override
    public long answer(byte[] question) {
        try {
            return index.apply(fromBytes(question)).digest();
        } catch (UnreadableRowException | IllegalStateException asTheLookupWould) {
            return NO_ANSWER;
        }
    }

    @Override
    public Finding explain(byte[] question) {
        Query query = fromBytes(question);
        return new Finding(
                topic,
                asked.apply(query),
                index.apply(query).rows().stream().limit(20).map(Text::line).toList());
    }

    @Override
    public void triggersOf(byte[] question, LongConsumer triggers) {
        Query query = fromBytes(question);
        int longest = Math.min(query.key().length, LONGEST_TRIGGER);
        for (int length = query.longestPrefix() ? 0 : longest; length <= longest; length++) {
            triggers.accept(trigger(Arrays.copyOf(query.key(), length)));
        }
    }

    @Override
    public long trigger(byte[] key) {
        return LookupSource.super.trigger(key.length > LONGEST_TRIGGER ? Arrays.copyOf(key, LONGEST_TRIGGER) : key);
    }

    private static Query fromBytes(byte[] question) {
        FrameReader frame = FORMAT.reader(question);
        byte[] key = frame.bytes();
        byte[] at = frame.bytes();
        int limit = frame.int32();
        return new Query(key, limit < 0, at, Math.abs(limit));
    }
}
