package io.tributary.topology.internal;

import io.tributary.internal.Cluster;
import io.tributary.internal.TopicProvisioner;
import io.tributary.internal.TopicUse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyDescription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Everything that is checked with the broker and on disk before Streams starts. */
public record Preflight(StreamsRuntime runtime, TopicProvisioner provisioner, Duration timeout) {

    private static final Logger log = LoggerFactory.getLogger(Preflight.class);

    Cluster connect() {
        return new Cluster(runtime.config().getAdminConfigs(runtime.applicationId() + "-tributary"), timeout);
    }

    Launch run(Cluster cluster, List<TopicUse> uses, TopologyDescription topology) {
        Collection<Node> brokers = cluster.brokers();
        Map<String, String> brokerConfig = cluster.configuration(
                ConfigResource.Type.BROKER, brokers.iterator().next().idString());
        runtime.learnBroker(brokerConfig);
        int replicas = runtime.config().getInt(StreamsConfig.REPLICATION_FACTOR_CONFIG);
        Map<String, TopicDescription> topics =
                provisioner.provide(cluster, uses, replicas > 0 ? Optional.of((short) replicas) : Optional.empty());
        for (String topic : topics.keySet()) {
            Map<String, String> config = cluster.configuration(ConfigResource.Type.TOPIC, topic);
            runtime.learn(topic, config);
            boolean isTable =
                    uses.stream().anyMatch(use -> use.topic().equals(topic) && use.role() == TopicUse.Role.TABLE);
            String policy = config.get(TopicConfig.CLEANUP_POLICY_CONFIG);
            if (isTable && policy != null && !policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
                log.warn(
                        "The table topic '{}' is not compacted, so rows older than its retention will be missing after a restore. Set cleanup.policy=compact on it.",
                        topic);
            }
        }
        if (runtime.isExactlyOnce()) {
            TransactionCheck.run(runtime, cluster, brokers.size(), brokerConfig, timeout);
        }
        LocalState state = new LocalState(
                Path.of(runtime.config().getString(StreamsConfig.STATE_DIR_CONFIG)), runtime.applicationId());
        state.expectTopology(topology);
        return new Launch(cluster, topics, state);
    }
}
