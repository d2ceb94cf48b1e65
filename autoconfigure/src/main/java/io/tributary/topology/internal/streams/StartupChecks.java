package io.tributary.topology.internal.streams;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicLimits;
import io.tributary.internal.cluster.TopicProvisioner;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.topology.internal.config.ConfiguredStreams;
import io.tributary.topology.internal.plan.Plan;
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
public record StartupChecks(
        ConfiguredStreams streams,
        Plan<?> plan,
        TopologyAssembly assembly,
        TopicLimits limits,
        TopicProvisioner provisioner,
        Duration timeout) {

    private static final Logger log = LoggerFactory.getLogger(StartupChecks.class);

    Cluster connect() {
        return new Cluster(streams.config().getAdminConfigs(streams.applicationId() + "-tributary"), timeout);
    }

    StartContext run(Cluster cluster, TopologyDescription topology) {
        List<TopicUse> uses = assembly.topics();
        Collection<Node> brokers = cluster.brokers();
        Map<String, String> brokerConfig = cluster.configuration(
                ConfigResource.Type.BROKER, brokers.iterator().next().idString());
        limits.learnBroker(brokerConfig);
        int replicas = streams.config().getInt(StreamsConfig.REPLICATION_FACTOR_CONFIG);
        Map<String, TopicDescription> topics =
                provisioner.provide(cluster, uses, replicas > 0 ? Optional.of((short) replicas) : Optional.empty());
        for (String topic : topics.keySet()) {
            Map<String, String> config = cluster.configuration(ConfigResource.Type.TOPIC, topic);
            limits.learnTopic(topic, config);
            boolean isTable =
                    uses.stream().anyMatch(use -> use.topic().equals(topic) && use.role() == TopicUse.Role.TABLE);
            String policy = config.get(TopicConfig.CLEANUP_POLICY_CONFIG);
            if (isTable && policy != null && !policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
                log.warn(
                        "The table topic '{}' is not compacted, so rows older than its retention will be missing after a restore. Set cleanup.policy=compact on it.",
                        topic);
            }
        }
        if (streams.isExactlyOnce()) {
            new TransactionCheck(streams.applicationId(), plan, timeout).run(cluster, brokers.size(), brokerConfig);
        }
        LocalState state = new LocalState(
                Path.of(streams.config().getString(StreamsConfig.STATE_DIR_CONFIG)), streams.applicationId());
        state.expectTopology(topology);
        return new StartContext(cluster, topics, state, streams.isExactlyOnce());
    }
}
