package io.tributary.runtime.internal;

/** Why a record was deliberately not passed on. */
public enum DropReason {
    NULL_VALUE,
    NULL_KEY,
    MISS,
    FILTERED,
    NULL_GROUP_KEY,
    /** A timer's command has come after the timer was cancelled or replaced. */
    CANCELLED,
    /** A record with the same id has passed. */
    DUPLICATE,
    /** An event is from before the time that its group's total covers. */
    EXPIRED,
    /** A view has already written this very result. */
    UNCHANGED,
    /** A view gives the row's result later, once its inputs have settled or its tables have caught up. */
    POSTPONED
}
