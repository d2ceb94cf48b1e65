package io.tributary.command.internal.client;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This instance's response topic: generated, kept alive and deleted, or else ready-made and left alone. */
final class ResponseTopic {

    private static final Logger log = LoggerFactory.getLogger(ResponseTopic.class);
    private static final Map<String, String> CONFIG = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.RETENTION_MS_CONFIG,
            "3600000",
            TopicConfig.SEGMENT_MS_CONFIG,
            "3600000");

    private final String name;
    private final boolean generated;
    private final Supplier<Cluster> cluster;
    private volatile boolean created;
    private boolean deleted;

    ResponseTopic(@Nullable String readyMade, TopicNames names, Supplier<Cluster> cluster) {
        this.name = readyMade != null ? readyMade : names.generate();
        this.generated = readyMade == null;
        this.cluster = cluster;
    }

    String name() {
        return name;
    }

    boolean isGenerated() {
        return generated;
    }

    /** Describes the topic, after creating a generated one that is not there, or no longer. */
    synchronized TopicDescription ensure() {
        TopicDescription found = cluster.get().describe(List.of(name)).get(name);
        if (found == null && generated && !deleted) {
            if (created) {
                log.warn("The response topic '{}' has disappeared; creating it again", name);
            }
            created = true;
            cluster.get().create(List.of(new NewTopic(name, Optional.of(1), Optional.empty()).configs(CONFIG)));
            found = cluster.get().describeCreated(List.of(name)).get(name);
        }
        if (found == null) {
            throw new UnknownTopicOrPartitionException("The response topic '" + name + "' does not exist");
        }
        return found;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void heartbeat(Producer<byte[], byte[]> producer) {
        if (generated) {
            producer.send(new ProducerRecord<>(
                    name, null, null, null, null, HeaderSets.empty().add("tributary_heartbeat", new byte[0])));
        }
    }

    synchronized void delete(Duration limit) {
        deleted = true;
        try {
            if (created) {
                cluster.get()
                        .within(limit)
                        .await(cluster.get().admin().deleteTopics(List.of(name)).all());
            }
        } catch (KafkaException ex) {
            log.warn("Could not delete the response topic '{}', so a sibling will sweep it: {}", name, Text.cause(ex));
        }
    }
}
