package io.tributary.topology;

/**
 * What a join or function does with a delete, which is a record with a null value.
 *
 * <p>A step that passes deletes maps a table and not a stream. A delete goes on without a call to its code, in its key's
 * order, and a record that is filtered or dropped becomes a delete. After a dead letter the previous version stands.
 */
public enum OnDelete {
    /**
     * {@link #PASS} where the step leads to a table or an aggregate of this application, by {@code after} or through a topic,
     * and otherwise {@link #DROP}. A sink that takes the key sees the deletes of a table or an aggregate that it follows.
     */
    AUTO,

    /** Pass deletes on. A sink is called with a null value. It fails startup beside {@code flatten} or a new key. */
    PASS,

    /** Drop and count them. */
    DROP
}
