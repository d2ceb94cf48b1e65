package io.tributary.runtime.internal;

import java.time.Duration;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** The time that steps go by. The test kit has one of its own, which stands still until a test moves it. */
public interface Clock {

    default long now(ProcessingContext context) {
        return context.currentSystemTimeMs();
    }

    /** How often a step that holds records looks whether one of them can go on. */
    default Duration tick() {
        return Duration.ofMillis(20);
    }

    /** How long the pause before a retry on the stream thread really lasts. */
    default long retryPause(long millis) {
        return millis;
    }

    /** How often a view that has nothing to do looks whether a table has changed. Each look costs Streams a commit. */
    default Duration idleTick() {
        return Duration.ofMillis(200);
    }

    /** How long a call really waits to fill. */
    default long linger(long millis) {
        return millis;
    }
}
