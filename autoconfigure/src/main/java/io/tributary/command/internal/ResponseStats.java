package io.tributary.command.internal;

import io.tributary.internal.Counts;

/** What became of the responses on this server instance. */
public final class ResponseStats {

    private final Counts<Outcome> outcomes = new Counts<>(Outcome.class);

    public Counts<Outcome> outcomes() {
        return outcomes;
    }

    /** Every outcome but the first is a refusal. */
    public enum Outcome {
        DELIVERED,
        NO_ADDRESS,
        ILLEGAL_ADDRESS,
        NOT_ALLOWED,
        /** The destination stayed missing or stalled. */
        EXPIRED,
        /** A stalled destination had to make room for others. */
        EVICTED,
        /** The broker refused the response, or the outbox record was not one. */
        UNDELIVERABLE
    }
}
