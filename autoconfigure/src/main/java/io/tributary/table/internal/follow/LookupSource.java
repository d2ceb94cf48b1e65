package io.tributary.table.internal.follow;

import io.tributary.internal.Digests;
import java.util.List;
import java.util.function.LongConsumer;

/** A table or an index, as something that a question was put to and can be put to again. */
public interface LookupSource {
    /** Stands for the answer to a lookup that threw before it had one. */
    long NO_ANSWER = -1;

    /** The same on every instance, and stored with each lookup. */
    int id();

    String topic();

    /** The digest of the rows that a lookup would find now. */
    long answer(byte[] question);

    /** What the question is, and which rows it would find now. */
    Finding explain(byte[] question);

    /** Gives each {@link #trigger} that a change to the answer can be announced with. */
    default void triggersOf(byte[] question, LongConsumer triggers) {
        triggers.accept(trigger(question));
    }

    /** What a change under this key is announced with. Two keys that share one cost no more than a needless look. */
    default long trigger(byte[] key) {
        return Digests.then(id(), Digests.of(key));
    }

    /** A lookup as a person reads it. */
    record Finding(String table, String asked, List<String> rows) {}
}
