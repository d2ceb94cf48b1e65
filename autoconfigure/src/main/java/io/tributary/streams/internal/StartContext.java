package io.tributary.streams.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.streams.internal.deploy.Deployment;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;

/** What has been found out about the cluster and the state directory on the way to a start. */
public record StartContext(
        Cluster cluster,
        TopicRecords records,
        Map<String, TopicDescription> topics,
        LocalState state,
        boolean exactlyOnce,
        Deployment deployment,
        Map<String, LocalTasks> tasks) {

    public TopicDescription topic(String name) {
        return requireNonNull(topics.get(name), name);
    }
}
