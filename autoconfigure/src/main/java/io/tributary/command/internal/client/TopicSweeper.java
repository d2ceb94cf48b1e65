package io.tributary.command.internal.client;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the response topics of siblings that have died. It trusts no clock but its own. */
final class TopicSweeper {

    private static final Logger log = LoggerFactory.getLogger(TopicSweeper.class);

    private final Supplier<Cluster> cluster;
    private final Predicate<String> isSibling;
    private final Duration grace;
    private Map<Uuid, Watch> watched = Map.of();

    TopicSweeper(Supplier<Cluster> cluster, Predicate<String> isSibling, Duration grace) {
        this.cluster = cluster;
        this.isSibling = isSibling;
        this.grace = grace;
    }

    /** After any error the watch begins anew, as the owner may have been unable to write its heartbeats too. */
    void sweep() {
        Map<Uuid, Watch> before = watched;
        watched = Map.of();
        Map<Uuid, Watch> now = new HashMap<>();
        try {
            List<String> siblings = cluster
                    .get()
                    .await(cluster.get().admin().listTopics().names())
                    .stream()
                    .filter(isSibling)
                    .toList();
            for (TopicDescription topic : cluster.get().describe(siblings).values()) {
                Map<Integer, Long> ends = cluster.get().endOffsets(topic);
                Watch watch = before.get(topic.topicId());
                if (watch == null || !watch.ends().equals(ends)) {
                    now.put(topic.topicId(), new Watch(ends, Deadline.after(grace)));
                } else if (!watch.dead().hasPassed()) {
                    now.put(topic.topicId(), watch);
                } else {
                    cluster.get()
                            .await(cluster.get()
                                    .admin()
                                    .deleteTopics(TopicCollection.ofTopicIds(List.of(topic.topicId())))
                                    .all());
                    log.info("Deleted the response topic '{}', which has stood still for {}", topic.name(), grace);
                }
            }
            watched = now;
        } catch (KafkaException ex) {
            log.debug("Could not sweep response topics", ex);
        }
    }

    private record Watch(Map<Integer, Long> ends, Deadline dead) {}
}
