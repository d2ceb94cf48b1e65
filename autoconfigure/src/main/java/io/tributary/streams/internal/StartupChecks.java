package io.tributary.streams.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.ClusterRecords;
import io.tributary.internal.cluster.TopicLimits;
import io.tributary.internal.cluster.TopicProvisioner;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.TributaryProperties;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.serde.internal.format.TopicMemory;
import io.tributary.streams.internal.deploy.Deployment;
import io.tributary.streams.internal.deploy.NoteTopic;
import io.tributary.streams.internal.deploy.TopicNotes;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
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
        PipelineConfigs configs,
        Plan<?> plan,
        TopologyAssembly assembly,
        TopicLimits limits,
        TopicProvisioner provisioner,
        TributaryProperties properties,
        String deadLetterTopic,
        TopicMemory memory) {

    private static final Logger log = LoggerFactory.getLogger(StartupChecks.class);
    private static final int SMALLEST_DEAD_LETTER = 1_024;

    Connection connect() {
        ConfiguredStreams streams = configs.main();
        Cluster cluster = new Cluster(
                streams.config().getAdminConfigs(streams.applicationId() + "-tributary"), properties.startupTimeout());
        ClusterRecords records = new ClusterRecords(() -> cluster, streams);
        NoteTopic notes = new NoteTopic(cluster, records, streams, provisioner.mayCreateOwn());
        memory.shareThrough(new TopicNotes(notes, records));
        return new Connection(cluster, records, notes);
    }

    StartContext run(Connection connection, List<Pipeline> pipelines) {
        Cluster cluster = connection.cluster();
        ConfiguredStreams streams = configs.main();
        List<TopicUse> uses = assembly.topics();
        Collection<Node> brokers = cluster.brokers();
        Map<String, String> brokerConfig = cluster.configuration(
                ConfigResource.Type.BROKER, brokers.iterator().next().idString());
        limits.learnBroker(brokerConfig);
        Map<String, TopicDescription> topics = provisioner.provide(cluster, uses, streams.replicas());
        List<PlannedStep> unsure = plan.flows().unsureAggregates();
        for (String topic : topics.keySet()) {
            Map<String, String> config = cluster.configuration(ConfigResource.Type.TOPIC, topic);
            limits.learnTopic(topic, config);
            boolean isTable =
                    uses.stream().anyMatch(use -> use.topic().equals(topic) && use.role() == TopicUse.Role.TABLE);
            String policy = config.get(TopicConfig.CLEANUP_POLICY_CONFIG);
            boolean expires = policy != null && !policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT);
            unsure.stream()
                    .filter(step -> expires && step.sourceTopic().equals(topic))
                    .forEach(step -> log.warn(
                            "{} totals rows, but '{}' is not compacted and may hold events, of which only the last with each key would count. If it holds rows, say so with kind: rows under tributary.topics.",
                            step.spec(),
                            topic));
            if (isTable && expires) {
                log.warn(
                        "The table topic '{}' is not compacted, so rows older than its retention will be missing after a restore. Set cleanup.policy=compact on it.",
                        topic);
            }
        }
        if (configs.all().stream().anyMatch(ConfiguredStreams::isExactlyOnce)) {
            new TransactionCheck(streams.applicationId(), plan, properties.startupTimeout())
                    .run(cluster, brokers.size(), brokerConfig);
        }
        Set<String> dropped =
                properties.droppedSteps().stream().map(Text::dashed).collect(Collectors.toSet());
        Deployment deployment = new Deployment(
                cluster,
                connection.records(),
                connection.notes(),
                configs,
                plan.knownStates(),
                assembly.steps(),
                pipelines.stream().collect(Collectors.toMap(Pipeline::name, Pipeline::topology)),
                deadLetterTopic,
                id -> dropped.contains(id) || plan.declares(id));
        deployment.check();
        memory.refresh();
        cluster.describe(limits.internalTopics())
                .keySet()
                .forEach(topic -> limits.learnTopic(topic, cluster.configuration(ConfigResource.Type.TOPIC, topic)));
        if (limits.of(deadLetterTopic).maxBytes() < SMALLEST_DEAD_LETTER) {
            throw new StartupException(
                    "The dead-letter topic '" + deadLetterTopic + "' takes records of only "
                            + limits.of(deadLetterTopic).maxBytes() + " bytes.",
                    "Raise its max.message.bytes and the producer's max.request.size to " + SMALLEST_DEAD_LETTER
                            + " or more.");
        }
        LocalState state = localState(streams);
        Map<String, LocalTasks> tasks = new TreeMap<>();
        for (Pipeline pipeline : pipelines) {
            ConfiguredStreams config = configs.of(pipeline.name());
            LocalState own = pipeline.name().isEmpty() ? state : localState(config);
            TopologyDescription topology = pipeline.topology().describe();
            own.expectTopology(topology);
            tasks.put(pipeline.name(), new LocalTasks(own, config, topology, limits.internalTopics()));
        }
        return new StartContext(
                cluster, connection.records(), topics, state, streams.isExactlyOnce(), deployment, tasks);
    }

    private static LocalState localState(ConfiguredStreams streams) {
        return new LocalState(Path.of(streams.config().getString(StreamsConfig.STATE_DIR_CONFIG)), streams.groupId());
    }
}
