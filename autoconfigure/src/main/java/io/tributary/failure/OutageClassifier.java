package io.tributary.failure;

/**
 * Tells an outage from a bad record, for steps that have {@code max-outage}. Declare one bean of this type to replace
 * {@link #defaults()}. It is asked about failures of step code and of serdes, from any thread.
 */
@FunctionalInterface
public interface OutageClassifier {

    /** Whether a dependency is down, so that the same record may succeed later. If this throws, the answer is no. */
    boolean isOutage(Throwable failure);

    /**
     * Looks down the cause chain for refused, reset, unresolved and timed-out connections, for a step's own {@code timeout},
     * for what JDBC, Spring and Kafka call transient, and for the statuses 429, 502, 503 and 504 from Spring's HTTP clients.
     */
    static OutageClassifier defaults() {
        return new DefaultOutageClassifier();
    }

    /** This classifier, which also takes these exceptions for outages, anywhere in the cause chain. */
    default OutageClassifier orCausedBy(Class<? extends Throwable> type) {
        return failure ->
                isOutage(failure) || DefaultOutageClassifier.causes(failure).anyMatch(type::isInstance);
    }
}
