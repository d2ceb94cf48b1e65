package io.tributary.deadletter;

import java.util.Map;

/**
 * What a replay has done so far.
 *
 * @param chosen the letters that the query chose
 * @param replayed those that were given to their step, or in a dry run would be
 * @param skipped how many do not run, by the reason in words. They stay open, except the {@link #superseded()}
 */
public record ReplayReport(int chosen, int replayed, Map<String, Integer> skipped) {

    /** The reason in {@link #skipped()} for letters whose row has had a later record. */
    public static final String SUPERSEDED = "its row has a newer version, so it is closed as superseded";

    /** How many were closed with no replay, or in a dry run would be, since their row has had a later record. */
    public int superseded() {
        return skipped.getOrDefault(SUPERSEDED, 0);
    }
}
