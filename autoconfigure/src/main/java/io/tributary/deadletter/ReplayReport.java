package io.tributary.deadletter;

import java.util.Map;

/**
 * What a replay has done so far.
 *
 * @param chosen the letters that the query chose
 * @param replayed those that were given to their step, or in a dry run would be
 * @param skipped how many stay as they are, by the reason in words
 */
public record ReplayReport(int chosen, int replayed, Map<String, Integer> skipped) {}
