package io.tributary.kafka.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import java.util.Optional;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.RecordContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Names and texts of Kafka Streams that no API promises. */
public final class StreamsInternals {

    private StreamsInternals() {}

    /** The setting for the prefix of internal topics. It is looked up, so that a Kafka without it fails startup and abandons no state. */
    public static String topicPrefixSetting() {
        try {
            return (String) Class.forName(StreamsConfig.class.getName() + "$InternalConfig")
                    .getField("TOPIC_PREFIX_ALTERNATIVE")
                    .get(null);
        } catch (ReflectiveOperationException ex) {
            throw new StartupException(
                    "This version of Kafka Streams cannot run pipelines.",
                    "Use the one that Spring Boot 4.2 manages.",
                    ex);
        }
    }

    /** The node to forward to for the repartition of that name: a filter for null keys, which Kafka puts before the topic. */
    public static String repartitionEntry(String name) {
        return name + "-repartition-filter";
    }

    /** Whether a member of a group has the client id that Streams gives its main consumer. */
    public static boolean isStreamThread(String clientId) {
        return clientId.contains("-StreamThread-");
    }

    /** Whether Kafka puts the application id before this name in a topology's description. */
    public static boolean isInternalTopic(String name) {
        return name.matches(
                ".*-(repartition|subscription-registration-topic|subscription-response-topic)|KTABLE-FK-JOIN-.*-topic");
    }

    /** Kafka shows a name only to subclasses. */
    public static String nameOf(Named named) {
        return new Named(named) {
            String text() {
                return name;
            }
        }.text();
    }

    /** Whether Kafka has refused a topology for a second source of this topic. */
    public static boolean isSecondSource(Throwable failure, String topic) {
        String cause = Text.cause(failure);
        return cause.contains("Topic " + topic + " ") || cause.contains("[" + topic + "]");
    }

    /** The record that a processor's input came from. Kafka keeps its bytes only until the first send on its behalf, and has none in a punctuation. */
    public static @Nullable RecordContext sourceRecord(Optional<RecordMetadata> current) {
        return current.orElse(null) instanceof RecordContext raw && raw.topic() != null ? raw : null;
    }
}
