package io.tributary.internal.cluster;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.TopicConfig;

/**
 * A topic that the application needs.
 *
 * @param user who needs it, as an error names them: {@code Join 'withCustomer'}
 * @param sizedBy if it is created, it gets as many partitions as these topics have together
 * @param configs what it is created with, beside the role's own
 */
public record TopicUse(String topic, Role role, String user, List<String> sizedBy, Map<String, String> configs) {

    private static final int LONGEST = 249;

    public TopicUse {
        if (!isLegal(topic)) {
            throw new StartupException(
                    user + " names \"" + Text.line(topic) + "\" as " + role + ", which is not a legal topic name.",
                    "Use 1 to 249 letters, digits, dots, dashes and underscores.");
        }
    }

    public TopicUse(String topic, Role role, String user) {
        this(topic, role, user, List.of(), Map.of());
    }

    /** All that the topic is created with. */
    public Map<String, String> allConfigs() {
        Map<String, String> all = new HashMap<>(role.configs());
        all.putAll(configs);
        return all;
    }

    /** It is asked for each command's reply topic, where a regular expression would be a handler's largest cost. */
    public static boolean isLegal(String topic) {
        for (int index = 0; index < topic.length(); index++) {
            char letter = topic.charAt(index);
            if (letter > 'z'
                    || !(Character.isLetterOrDigit(letter) || letter == '.' || letter == '_' || letter == '-')) {
                return false;
            }
        }
        return !topic.isEmpty() && topic.length() <= LONGEST && !topic.equals(".") && !topic.equals("..");
    }

    /** What a topic is used for. */
    public enum Role {
        SOURCE("its source", false, Map.of()),
        TABLE("its table", false, Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT)),
        OUTPUT("its output", false, Map.of()),
        TABLE_OUTPUT(
                "its output", false, Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT)),
        COMMANDS("a topic that it sends commands to", false, Map.of()),
        RESPONSES("its response topic", false, Map.of()),
        DEAD_LETTERS("its dead-letter topic", true, Map.of()),
        REPLAYS("a topic for replays", true, Map.of()),
        OUTBOX("its outbox", true, Map.of(TopicConfig.RETENTION_MS_CONFIG, "86400000")),
        ROUTING("a shared routing topic", true, Map.of(TopicConfig.RETENTION_MS_CONFIG, "86400000"));

        private final String words;
        private final boolean own;

        @SuppressWarnings("ImmutableEnumChecker")
        private final Map<String, String> configs;

        Role(String words, boolean own, Map<String, String> configs) {
            this.words = words;
            this.own = own;
            this.configs = configs;
        }

        /** Whether the topic is Tributary's own, and so not for steps to write. */
        public boolean isOwn() {
            return own;
        }

        public boolean isOutput() {
            return this == OUTPUT || this == TABLE_OUTPUT;
        }

        Map<String, String> configs() {
            return configs;
        }

        @Override
        public String toString() {
            return words;
        }
    }
}
