package io.tributary.deadletter;

/** The headers that a dead letter has beside its original ones and Spring Kafka's {@code kafka_dlt-*}. All are UTF-8. */
public final class DeadLetterHeaders {

    /** The bean name of the step. */
    public static final String STEP = "tributary_step";

    /** A {@link DeadLetterReason#headerValue()}. */
    public static final String REASON = "tributary_reason";

    /** The key that was looked up, as one bounded line. Absent if it was null, or the record failed otherwise. */
    public static final String MAPPED_KEY = "tributary_mapped_key";

    /**
     * What was left out to make the dead letter fit, separated by commas: {@code stacktrace}, {@code value},
     * {@code headers}, {@code key}, and {@code failure} for its exception and message. The coordinates of the source record always stay.
     */
    public static final String TRUNCATED = "tributary_truncated";

    /** How often the record has failed, if a replay has failed again. */
    public static final String ATTEMPTS = "tributary_attempts";

    /** For a replay: which of the source record's results failed, if an earlier step gave several. */
    public static final String TRAIL = "tributary_trail";

    /** A number by which a view closes the letter, once its row has a later result or failure. */
    public static final String TOKEN = "tributary_token";

    private DeadLetterHeaders() {}
}
