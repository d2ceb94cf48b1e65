package io.tributary.streams.internal.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.plan.internal.config.ConfiguredStreams;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A compacted topic with what an application notes of itself. Unlike offsets, it does not expire, and Kafka's reset tool leaves it alone. Where it
 * can be neither created nor written, the notes last as long as this object.
 */
public final class NoteTopic {

    private static final Logger log = LoggerFactory.getLogger(NoteTopic.class);

    private static final String WRITTEN_TO = "tributary_topic_id";

    private final Cluster cluster;
    private final TopicRecords records;
    private final NewTopic topic;
    private final boolean mayCreate;
    private final Map<String, Bytes> notes = new HashMap<>();
    private final Map<Integer, Long> position = new HashMap<>();
    private @Nullable String identity;
    private boolean refused;
    private boolean isCopy;

    public NoteTopic(Cluster cluster, TopicRecords records, ConfiguredStreams streams, boolean mayCreate) {
        this.cluster = cluster;
        this.records = records;
        this.topic = definition(streams);
        this.mayCreate = mayCreate;
    }

    static NewTopic definition(ConfiguredStreams streams) {
        return new NewTopic(nameFor(streams.applicationId()), Optional.of(1), streams.replicas())
                .configs(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
    }

    static String nameFor(String applicationId) {
        return applicationId + ".tributary-plan";
    }

    /** Whether the application may create its own topics. */
    boolean mayCreate() {
        return mayCreate;
    }

    /** The latest note under each key. */
    synchronized Map<String, Bytes> read() {
        try {
            String now = refused ? null : records.identity(topic.name());
            if (!Objects.equals(now, identity)) {
                identity = now;
                position.clear();
            }
            if (now != null) {
                records.scan(topic.name(), position, this::take);
            }
        } catch (AuthorizationException ex) {
            refuse(Text.cause(ex));
        }
        return Map.copyOf(notes);
    }

    /** Whether the last note that was read had been written to another topic, as on a cluster that is a mirror. */
    synchronized boolean isCopy() {
        return isCopy;
    }

    /** A topic that has gone is created anew, with all that it had. */
    synchronized void write(Map<String, Bytes> changed) {
        notes.putAll(changed);
        try {
            if (refused) {
                return;
            }
            if (records.identity(topic.name()) != null) {
                send(changed);
            } else if (mayCreate) {
                cluster.create(List.of(topic));
                send(notes);
            } else {
                refuse("it does not exist, and tributary.create-topics is none");
            }
        } catch (RetriableException ex) {
            throw ex;
        } catch (ApiException ex) {
            refuse(Text.cause(ex));
        }
    }

    private boolean take(ConsumerRecord<byte[], byte[]> record) {
        String origin = HeaderSets.text(record.headers(), WRITTEN_TO);
        isCopy = origin != null && !origin.equals(identity);
        if (record.key() != null) {
            notes.compute(new String(record.key(), UTF_8), (key, former) -> Bytes.wrap(record.value()));
        }
        return true;
    }

    private void send(Map<String, Bytes> some) {
        Headers origin = HeaderSets.empty();
        HeaderSets.set(origin, WRITTEN_TO, records.identity(topic.name()));
        records.write(some.entrySet().stream()
                .map(note -> new ProducerRecord<>(
                        topic.name(),
                        0,
                        note.getKey().getBytes(UTF_8),
                        note.getValue().get(),
                        origin))
                .toList());
    }

    private void refuse(String cause) {
        refused = true;
        log.warn(
                "Cannot use the topic '{}': {}. Without it, offsets that expire are not restored, state that is deleted can go unnoticed, and a restart forgets that a captured table was truncated. Create it with cleanup.policy=compact, and allow Read and Write on it.",
                topic.name(),
                cause);
    }
}
