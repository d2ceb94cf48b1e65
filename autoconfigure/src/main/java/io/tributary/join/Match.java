package io.tributary.join;

/** How a join compares its mapped key with the keys of rows. */
public enum Match {
    /** They are equal. */
    EQUAL,

    /** The row's key is the longest that the mapped key, a text, starts with. */
    LONGEST_PREFIX
}
