package io.tributary.deadletter;

import java.util.List;

/**
 * A bean that lists, replays and discards the application's dead letters, from any instance. Closing letters needs
 * {@code tributary.errors.replay=true}. Its methods wait for the broker, so do not call them from a step.
 */
public interface DeadLetters {
    /** The open letters, oldest first. A long list reads them from Kafka as it is gone through. */
    List<DeadLetter> find(DeadLetterQuery query);

    /** How many letters there are of each cause, the most frequent first. */
    List<DeadLetterCause> summarize(DeadLetterQuery query);

    /**
     * Gives each letter's record to the step that it failed in, and to no other, and closes the letter in the same transaction. One
     * that fails again is a new letter with one more attempt. One that could overwrite something newer, or repeat a command, is
     * skipped and logged.
     *
     * @return how many this call replayed
     */
    default int replay(DeadLetterQuery query) {
        return replay(query, ReplayOptions.defaults()).replayed();
    }

    /** As {@link #replay(DeadLetterQuery)}, and tells why letters were skipped. */
    ReplayReport replay(DeadLetterQuery query, ReplayOptions options);

    /** Closes letters without a replay, and returns how many. Their records stay in the dead-letter topic. */
    int discard(DeadLetterQuery query);
}
