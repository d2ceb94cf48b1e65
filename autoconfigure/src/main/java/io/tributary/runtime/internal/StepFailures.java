package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.DeadLetterFactory;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.failure.OutageClassifier;
import io.tributary.plan.internal.RetrySettings;
import io.tributary.plan.internal.StepSpec;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.retry.RetryTemplate;

/** What the tasks of one step share about its failures. */
public final class StepFailures {

    private static final Logger log = LoggerFactory.getLogger(StepFailures.class);

    private final StepSpec spec;
    private final OutageClassifier classifier;
    private final DeadLetterFactory deadLetters;
    private final OverlongRecords overlong;
    private final AtomicBoolean advised = new AtomicBoolean();

    StepFailures(StepSpec spec, OutageClassifier classifier, DeadLetterFactory deadLetters, Duration longestRecord) {
        this.overlong = new OverlongRecords(longestRecord);
        this.spec = spec;
        this.classifier = classifier;
        this.deadLetters = deadLetters;
    }

    /** Whether this is an outage, and the step sits those out. */
    public boolean isOutage(@Nullable Throwable failure) {
        return spec.calls().sitsOutOutages() && looksLikeOutage(failure);
    }

    public OverlongRecords overlong() {
        return overlong;
    }

    /** Null if the step has no retries on the stream thread. An outage is probed, and not retried. */
    @Nullable
    RetryTemplate retries(boolean withoutPauses) {
        RetrySettings set = spec.settings().retry();
        RetrySettings settings =
                withoutPauses ? new RetrySettings(set.maxRetries(), Duration.ZERO, 1, set.maxDelay()) : set;
        return settings.maxRetries() > 0 ? settings.template(failure -> !isOutage(failure)) : null;
    }

    Record<byte[], Object> deadLetter(String step, SourceRecord source, RecordFailure failure, long now) {
        if (!spec.calls().sitsOutOutages() && !advised.get() && looksLikeOutage(failure) && !advised.getAndSet(true)) {
            log.warn(
                    "{} failed on what looks like an outage: {}. With tributary.errors.max-outage set, it would hold its records until that is over.",
                    spec,
                    failure.getMessage());
        }
        return deadLetters.create(step, source, failure, now);
    }

    private boolean looksLikeOutage(@Nullable Throwable failure) {
        Throwable thrown = failure instanceof RecordFailure ? failure.getCause() : failure;
        try {
            return thrown != null && classifier.isOutage(thrown);
        } catch (RuntimeException ex) {
            log.warn("The OutageClassifier failed, so the record counts as bad", ex);
            return false;
        }
    }
}
