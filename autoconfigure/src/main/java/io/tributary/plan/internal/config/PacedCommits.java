package io.tributary.plan.internal.config;

import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;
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

    public static Properties without(Properties properties) {
        if (properties.remove(MARK) instanceof String suggested) {
            Stream.of(suggested.split(",")).forEach(properties::remove);
        }
        return properties;
    }

    /**
     * Under the "streams" protocol, Tributary sees no polls.
     *
     * @param mergesTopics whether any task has two topics whose order matters. If none has, Streams need not wait for an empty one,
     * which costs it a formatted text for each record.
     */
    static void suggest(StreamsDefaults defaults, Duration transaction, boolean mergesTopics) {
        if (defaults.get(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG) == null
                && transaction.toMillis() >= 10 * LONGEST_INTERVAL
                && !"streams".equalsIgnoreCase(defaults.get(StreamsConfig.GROUP_PROTOCOL_CONFIG))) {
            Map<String, Long> suggested =
                    new TreeMap<>(Map.of(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, LONGEST_INTERVAL));
            if (!mergesTopics && defaults.get(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG) == null) {
                suggested.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
            }
            suggested.forEach((key, value) -> defaults.suggest("", key, value));
            defaults.suggest("", MARK, String.join(",", suggested.keySet()));
        }
    }
}
