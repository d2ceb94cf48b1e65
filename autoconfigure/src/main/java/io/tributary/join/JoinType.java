package io.tributary.join;

/** What a join does for a record that has no row. */
public enum JoinType {

    /** The joiner is not called, and {@link OnMiss} applies. */
    INNER,

    /** The joiner is called with a null row. */
    LEFT
}
