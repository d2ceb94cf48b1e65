package io.tributary.runtime.internal;

/** Why a record was deliberately not passed on. */
public enum DropReason {
    NULL_VALUE,
    NULL_KEY,
    MISS,
    FILTERED,
    NULL_GROUP_KEY
}
