package io.tributary.topology;

/**
 * What a join or function does with a delete, which is a record with a null value.
 *
 * <p>A step that passes deletes maps a table and not a stream. A delete goes on without a call to its code, in its key's
 * order, and a record that is filtered or dropped becomes a delete. After a failure the previous version stands.
 */
public enum OnDelete {
    /**
     * {@link #PASS} on rows, and {@link #DROP} on events. A sink must take the key, and a value that is {@code @Nullable}. Where the
     * kind is not declared, a step passes deletes if it leads to a table or an aggregate of this application, and a sink sees
     * those of one that it follows.
     */
    AUTO,

    /** Pass deletes on. A sink is called with a null value. It makes the step's source rows, unless that has another kind. */
    PASS,

    /** Drop and count them. */
    DROP
}
