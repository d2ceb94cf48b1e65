package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Cluster;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;

/** What has been found out about the cluster and the state directory on the way to a start. */
public record Launch(Cluster cluster, Map<String, TopicDescription> topics, LocalState state) {

    public TopicDescription topic(String name) {
        return requireNonNull(topics.get(name), name);
    }
}
