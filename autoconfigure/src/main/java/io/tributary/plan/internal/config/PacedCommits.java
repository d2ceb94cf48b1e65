package io.tributary.plan.internal.config;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;

/**
 * Streams commits at a fixed interval, however long commits take. So that is lengthened, and the steps ask for their commits
 * themselves. Hand-written DSL does not, and so keeps Kafka's settings.
 */
public final class PacedCommits {

    private static final String MARK = "tributary.paced.commits";
    private static final long LONGEST_INTERVAL = 1_000;

    private PacedCommits() {}

    public static boolean areOn(Map<String, Object> streamsSettings) {
        return streamsSettings.containsKey(MARK);
    }

    /** Under the "streams" protocol, Tributary sees no polls. */
    static void suggest(StreamsDefaults defaults, Duration transaction) {
        if (defaults.get(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG) == null
                && transaction.toMillis() >= 10 * LONGEST_INTERVAL
                && !defaults.usesStreamsProtocol()) {
            WithoutDsl.suggest(defaults, StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, LONGEST_INTERVAL);
            WithoutDsl.suggest(defaults, MARK, true);
        }
    }
}
