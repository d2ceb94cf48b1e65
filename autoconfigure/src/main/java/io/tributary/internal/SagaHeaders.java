package io.tributary.internal;

import org.apache.kafka.common.header.Headers;

/** The headers of a command that the application has sent itself. */
public final class SagaHeaders {

    /** How many commands have led to this one since a caller's or a timer's, with itself, in decimal digits. */
    public static final String DEPTH = "tributary_depth";
    /** Which timer it is the command of. */
    public static final String TIMER = "tributary_timer";
    /** The command that its sender gets if it has no effect. */
    public static final String OTHERWISE = "tributary_otherwise";
    /** On a replay: its dead letter has been discarded, so only what was to happen otherwise is left to do. */
    public static final String DISCARDED = "tributary_discarded";

    private SagaHeaders() {}

    /** A copy for a command that follows from the record with these headers. It is neither that one's timer, nor owes its sender anything. */
    public static Headers deeper(Headers cause) {
        Headers headers = HeaderSets.copyOf(cause).remove(TIMER).remove(OTHERWISE);
        HeaderSets.set(headers, DEPTH, Long.toString(Math.max(0, HeaderSets.number(cause, DEPTH)) + 1));
        return headers;
    }
}
