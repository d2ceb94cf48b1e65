package io.tributary.table.internal.follow;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.Digests;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The lookups of one attempt at one record. A call that has timed out may still add some, from another thread. */
public final class NotedLookups {
    /** Twice what one lookup in an index may find, so that each of those rows can have a lookup of its own. */
    public static final int MOST = 20_000;

    private final Predicate<String> feedsItself;
    private final Map<Lookups.One, Long> answers = new LinkedHashMap<>(4);
    private @Nullable String refusal;
    private boolean ended;

    /** @param feedsItself whether the step's results lead to a table's topic */
    public NotedLookups(Predicate<String> feedsItself) {
        this.feedsItself = feedsItself;
    }

    /** Throws if the lookup cannot be followed. */
    public synchronized void add(LookupSource source, byte[] question, long answer) {
        if (ended) {
            return;
        }
        Lookups.One lookup = new Lookups.One(source.id(), Bytes.wrap(question));
        if (feedsItself.test(source.topic())) {
            refusal = "It looks up the table '" + source.topic()
                    + "', which its own results lead to, so it would feed itself. Write them to another topic";
        } else if (answers.size() >= MOST && !answers.containsKey(lookup)) {
            refusal = "It made over " + MOST
                    + " different lookups for one record, which is the most that a step can follow";
        }
        requireFollowable();
        // A row that changed between two lookups has given an answer that no later one equals.
        answers.merge(lookup, answer, (first, second) -> first.equals(second) ? first : Digests.then(first, second));
    }

    /** For after the step's code, which may have caught the failure. */
    public synchronized void requireFollowable() {
        if (refusal != null) {
            throw new RecordFailure(DeadLetterReason.STEP_FAILED, refusal, null, null);
        }
    }

    /** The first lookups, up to so many bytes of them. Whatever is looked up after this is not the step's. */
    public synchronized Lookups end(int mostBytes) {
        ended = true;
        return Lookups.of(answers, mostBytes);
    }
}
