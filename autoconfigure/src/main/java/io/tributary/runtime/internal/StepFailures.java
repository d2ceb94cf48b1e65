package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.DeadLetterFactory;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.failure.OutageClassifier;
import io.tributary.plan.internal.StepSpec;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.ConcurrentLruCache;

/** What the tasks of one step share about its failures. */
public final class StepFailures {

    private static final Logger log = LoggerFactory.getLogger(StepFailures.class);

    private final StepSpec spec;
    private final OutageClassifier classifier;
    private final DeadLetterFactory deadLetters;
    private final @Nullable OverlongRecords overlong;
    private final boolean hasExceptionHandler;
    /** How many elements of each recently split record have failed. */
    private final ConcurrentLruCache<Bytes, AtomicLong> failedElements =
            new ConcurrentLruCache<>(1_000, whole -> new AtomicLong());

    private final AtomicBoolean advised = new AtomicBoolean();

    StepFailures(
            StepSpec spec,
            OutageClassifier classifier,
            DeadLetterFactory deadLetters,
            @Nullable OverlongRecords overlong,
            boolean hasExceptionHandler) {
        this.overlong = overlong;
        this.hasExceptionHandler = hasExceptionHandler;
        this.spec = spec;
        this.classifier = classifier;
        this.deadLetters = deadLetters;
    }

    /** Whether this is an outage, and the step sits those out. */
    public boolean isOutage(@Nullable Throwable failure) {
        return spec.calls().sitsOutOutages() && looksLikeOutage(failure);
    }

    @Nullable
    OverlongRecords overlong() {
        return overlong;
    }

    void checkOverlong(SourceRecord source) {
        if (overlong != null) {
            overlong.check(source);
        }
    }

    /** For what is no record's failure. A Kafka exception, which also wraps whatever a later processor threw, is left for Kafka to handle. */
    RuntimeException fatal(RuntimeException failure) {
        if (!(failure instanceof KafkaException) && hasExceptionHandler) {
            throw new FatalStepError(failure);
        }
        return failure;
    }

    Record<byte[], Object> deadLetter(String step, SourceRecord source, RecordFailure failure, long now) {
        if (!spec.calls().sitsOutOutages() && !advised.get() && looksLikeOutage(failure) && !advised.getAndSet(true)) {
            log.warn(
                    "{} failed on what looks like an outage: {}. With tributary.errors.max-outage set, it would hold its records until that is over.",
                    spec,
                    failure.getMessage());
        }
        boolean isOneOfMany = source.copies() > 1
                && failedElements.get(Bytes.wrap(source.id().ofWhole())).incrementAndGet() > SourceRecord.FEW_COPIES;
        return deadLetters.create(
                step, isOneOfMany && source.replay() == null ? source.forOneOf(source.copies()) : source, failure, now);
    }

    public boolean looksLikeOutage(@Nullable Throwable failure) {
        Throwable thrown = failure instanceof RecordFailure ? failure.getCause() : failure;
        try {
            return thrown != null && classifier.isOutage(thrown);
        } catch (RuntimeException ex) {
            log.warn("The OutageClassifier failed, so the record counts as bad", ex);
            return false;
        }
    }

    /** An {@link Error}, so that a "continue" handler, which a user has set for hand-written DSL, cannot swallow it and the record with it. */
    private static final class FatalStepError extends Error {
        private static final long serialVersionUID = 1L;

        FatalStepError(RuntimeException cause) {
            super(cause.getMessage(), cause);
        }
    }
}
