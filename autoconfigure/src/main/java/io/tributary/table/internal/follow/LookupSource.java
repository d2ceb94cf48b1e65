package io.tributary.table.internal.follow;

import io.tributary.internal.Digests;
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

    /** Gives each {@link #trigger} that a change to the answer can be announced with. */
    default void triggersOf(byte[] question, LongConsumer triggers) {
        triggers.accept(trigger(question));
    }

    /** What a change under this key is announced with. Two keys that share one cost no more than a needless look. */
    default long trigger(byte[] key) {
        return Digests.then(id(), Digests.of(key));
    }
}
