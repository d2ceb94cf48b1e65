package io.tributary.plan.internal;

/** When a step takes deletes, and passes them on. {@link DeleteFlow} decides it from the steps around. */
public enum DeleteRule {
    ALWAYS,
    /** If a step or table that it leads to takes them. */
    IF_WANTED,
    /** If it follows a table, as a sink that keeps a copy of one does. */
    IF_FED,
    /** It cannot tell what a delete would remove, as its results have other keys. */
    CANNOT,
    NEVER
}
