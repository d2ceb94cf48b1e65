package io.tributary.deadletter;

import java.util.Locale;

/** Why a record became a dead letter. */
public enum DeadLetterReason {

    /** The record's key or value could not be decoded. */
    UNREADABLE_RECORD,

    /** The table row that the record joins to could not be decoded. */
    UNREADABLE_ROW,

    /** An inner join found no row. */
    MISS,

    /** The step's own code threw, after any retries. */
    STEP_FAILED,

    /** The result could not be encoded, or its topic would refuse it. */
    UNWRITABLE_OUTPUT,

    /** Several rows match where the joiner takes one, or more than its limit where it takes a list. */
    AMBIGUOUS_ROW,
    /** An event belongs to a total that is no longer kept. */
    LATE,
    /** A handler has rejected a command that a timer, a handler or a step had sent, and nobody was told. */
    REJECTED;

    /** The text in the {@link DeadLetterHeaders#REASON} header, such as {@code step-failed}. */
    public String headerValue() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
