package io.tributary.plan.internal;

/** When a step takes deletes, and passes them on. {@link Flows} decides it for rows, and {@link DeleteFlow} where the kind is not declared. */
public enum DeleteRule {
    ALWAYS,
    /** On rows, or if a step or table that it leads to takes them. */
    IF_WANTED,
    /** On rows, or if it follows a table, as a sink that keeps a copy of one does. */
    IF_FED,
    /** Only if it follows a table, as its code may not expect a null. */
    IF_FED_BY_TABLE,
    /** Its code could not be told of one. */
    CANNOT,
    /** It treats rows as it does any other records. */
    NEVER;

    boolean appliesToRows() {
        return this == ALWAYS || this == IF_WANTED || this == IF_FED;
    }
}
