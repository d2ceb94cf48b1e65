package io.tributary.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnstableOffsetCommitException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.util.StringUtils;

/** The questions that Tributary asks a broker, each bounded in time. Failures are thrown as Kafka reports them. */
public final class Cluster implements AutoCloseable {

    private final Admin admin;
    private final Duration timeout;
    private final String address;

    public Cluster(Map<String, Object> adminConfig, Duration timeout) {
        this.timeout = timeout;
        this.address = StringUtils.deleteAny(
                String.valueOf(adminConfig.get(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG)), "[]");
        try {
            this.admin = Admin.create(adminConfig);
        } catch (KafkaException ex) {
            throw unreachable(ex);
        }
    }

    public Admin admin() {
        return admin;
    }

    /** The brokers. As the first question, it turns a connection problem into a startup error. */
    public Collection<Node> brokers() {
        try {
            return await(admin.describeCluster().nodes());
        } catch (KafkaException ex) {
            throw unreachable(ex);
        }
    }

    /** Describes those of the topics that exist. Unlike a producer's question, this never creates one. */
    public Map<String, TopicDescription> describe(Collection<String> topics) {
        Map<String, TopicDescription> found = new TreeMap<>();
        admin.describeTopics(topics).topicNameValues().forEach((topic, description) -> {
            try {
                found.put(topic, await(description));
            } catch (UnknownTopicOrPartitionException missing) {
                // Left out of the result.
            }
        });
        return found;
    }

    /** Describes topics that are known to exist. The broker that is asked may not have heard of a new one yet. */
    public Map<String, TopicDescription> describeCreated(Collection<String> topics) {
        return patiently(() -> {
            Map<String, TopicDescription> found = describe(topics);
            if (!found.keySet().containsAll(topics)) {
                throw new UnknownTopicOrPartitionException("Not every broker knows the topics " + topics);
            }
            return found;
        });
    }

    /** A topic's or broker's configuration, if this user may read it and the service tells it. */
    public Map<String, String> configuration(ConfigResource.Type type, String name) {
        ConfigResource resource = new ConfigResource(type, name);
        Map<String, String> values = new HashMap<>();
        try {
            requireNonNull(patiently(() -> await(
                                    admin.describeConfigs(List.of(resource)).all()))
                            .get(resource))
                    .entries()
                    .stream()
                    .filter(entry -> entry.value() != null)
                    .forEach(entry -> values.put(entry.name(), entry.value()));
        } catch (AuthorizationException | InvalidRequestException | UnsupportedVersionException notTold) {
            // Callers fall back on Kafka's defaults.
        }
        return values;
    }

    /** Creates the topics unless they exist, and waits for their leaders: a send before that can wedge a producer. */
    public void create(Collection<NewTopic> topics) {
        TopicTuning.create(admin, topics, new CreateTopicsOptions().timeoutMs((int) timeout.toMillis()))
                .values()
                .forEach((topic, created) -> {
                    try {
                        await(created);
                    } catch (TopicExistsException raced) {
                        // Another instance was first.
                    }
                });
        awaitLeaders(topics.stream().map(NewTopic::name).toList(), 1);
    }

    /** Deletes these very topics, and no later ones with their names. It returns when they have gone. */
    public void delete(Collection<TopicDescription> topics) {
        List<Uuid> ids = topics.stream().map(TopicDescription::topicId).toList();
        admin.deleteTopics(TopicCollection.ofTopicIds(ids))
                .topicIdValues()
                .values()
                .forEach(deleted -> {
                    try {
                        await(deleted);
                    } catch (UnknownTopicIdException raced) {
                        // Another instance was first.
                    }
                });
        patiently(() -> {
            if (describe(topics.stream().map(TopicDescription::name).toList()).values().stream()
                    .anyMatch(topic -> ids.contains(topic.topicId()))) {
                throw new org.apache.kafka.common.errors.TimeoutException("Deleted topics are still listed");
            }
            return ids;
        });
    }

    /** Raises the topic's partitions to this number, unless another instance has, and waits for their leaders. */
    public void grow(String topic, int partitions) {
        try {
            await(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                    .all());
        } catch (InvalidPartitionsException raced) {
            // It has that many already.
        }
        awaitLeaders(List.of(topic), partitions);
    }

    private void awaitLeaders(List<String> names, int partitions) {
        patiently(() -> requireLeaders(names, partitions));
    }

    private <T> T patiently(Supplier<T> question) {
        return new RetryTemplate(RetryPolicy.builder()
                        .includes(RetriableException.class)
                        .maxRetries(Long.MAX_VALUE)
                        .delay(Duration.ofMillis(20))
                        .timeout(timeout)
                        .build())
                .invoke(question);
    }

    /** One offset for each partition of the topic. */
    public Map<Integer, Long> offsets(TopicDescription topic, OffsetSpec which, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> request = forEachPartition(topic, which);
        Map<Integer, Long> offsets = new HashMap<>();
        await(admin.listOffsets(request, new ListOffsetsOptions(isolation)).all())
                .forEach((partition, info) -> offsets.put(partition.partition(), info.offset()));
        return offsets;
    }

    /** Tells the listener, on another thread, where each partition's committed records end. One that does not answer is left out. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void askForEnds(TopicDescription topic, BiConsumer<Integer, Long> listener) {
        Map<TopicPartition, OffsetSpec> request = forEachPartition(topic, OffsetSpec.latest());
        ListOffsetsResult result = admin.listOffsets(
                request, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs((int) timeout.toMillis()));
        request.keySet()
                .forEach(one -> result.partitionResult(one)
                        .toCompletionStage()
                        .thenAccept(end -> listener.accept(one.partition(), end.offset())));
    }

    /** Where each partition's committed records end. It does not wait. */
    public CompletableFuture<Map<Integer, Long>> committedEnds(String topic) {
        return admin.describeTopics(List.of(topic))
                .allTopicNames()
                .toCompletionStage()
                .thenCompose(found -> admin.listOffsets(
                                forEachPartition(requireNonNull(found.get(topic)), OffsetSpec.latest()),
                                new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                        .all()
                        .toCompletionStage())
                .thenApply(ends -> ends.entrySet().stream()
                        .collect(Collectors.toMap(
                                end -> end.getKey().partition(),
                                end -> end.getValue().offset())))
                .toCompletableFuture();
    }

    /** Where each partition ends, open transactions included. */
    public Map<Integer, Long> endOffsets(TopicDescription topic) {
        return offsets(topic, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** The sum of each topic's end offsets, which grows with whatever is written to it. */
    public Map<String, Long> sizes(Collection<TopicDescription> topics) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        topics.forEach(topic -> request.putAll(forEachPartition(topic, OffsetSpec.latest())));
        Map<String, Long> sizes = new HashMap<>();
        await(admin.listOffsets(request).all())
                .forEach((partition, end) -> sizes.merge(partition.topic(), end.offset(), Long::sum));
        return sizes;
    }

    /** The offsets that a group has committed in a topic, once no transaction could still change them. */
    public Map<TopicPartition, OffsetAndMetadata> committed(String group, String topic) {
        Map<TopicPartition, OffsetAndMetadata> offsets = committed(group, true);
        offsets.keySet().removeIf(partition -> !partition.topic().equals(topic));
        return offsets;
    }

    /** All offsets of a group. For stable ones it waits for the transactions that could still change them. */
    public Map<TopicPartition, OffsetAndMetadata> committed(String group, boolean stable) {
        Map<TopicPartition, OffsetAndMetadata> any = listed(group, false);
        Map<TopicPartition, OffsetAndMetadata> settled = new HashMap<>();
        return !stable
                ? any
                : patiently(() -> {
                    // Kafka's client leaves out a partition whose offset is in an open transaction, and reports no
                    // error.
                    settled.putAll(listed(group, true));
                    if (!settled.keySet().containsAll(any.keySet())) {
                        throw new UnstableOffsetCommitException(
                                "Offsets of the group '" + group + "' are in an open transaction");
                    }
                    return settled;
                });
    }

    private Map<TopicPartition, OffsetAndMetadata> listed(String group, boolean stable) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(
                await(admin.listConsumerGroupOffsets(group, new ListConsumerGroupOffsetsOptions().requireStable(stable))
                        .partitionsToOffsetAndMetadata()));
        offsets.values().removeIf(Objects::isNull);
        return offsets;
    }

    /** A view of the same connection with another time limit. Closing either closes both. */
    public Cluster within(Duration limit) {
        return new Cluster(admin, limit, address);
    }

    private Cluster(Admin admin, Duration timeout, String address) {
        this.admin = admin;
        this.timeout = timeout;
        this.address = address;
    }

    public <T> T await(Future<T> answer) {
        try {
            return answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException ex) {
            throw ex.getCause() instanceof KafkaException reported ? reported : new KafkaException(ex.getCause());
        } catch (TimeoutException ex) {
            throw new org.apache.kafka.common.errors.TimeoutException("no answer within " + timeout.toMillis() + " ms");
        } catch (InterruptedException ex) {
            throw new InterruptException(ex);
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private Map<String, TopicDescription> requireLeaders(List<String> topics, int partitions) {
        Map<String, TopicDescription> found = describe(topics);
        if (found.size() < topics.size()
                || found.values().stream().anyMatch(topic -> endOffsets(topic).size() < partitions)) {
            throw new org.apache.kafka.common.errors.TimeoutException(
                    "The new topics " + topics + " have no leaders yet");
        }
        return found;
    }

    private static Map<TopicPartition, OffsetSpec> forEachPartition(TopicDescription topic, OffsetSpec which) {
        return topic.partitions().stream()
                .collect(Collectors.toMap(info -> new TopicPartition(topic.name(), info.partition()), info -> which));
    }

    private StartupException unreachable(KafkaException cause) {
        return new StartupException(
                "Tributary cannot reach the Kafka broker at " + address + ": " + Text.cause(cause) + ".",
                "Start the broker, or correct spring.kafka.bootstrap-servers and the security settings under spring.kafka."
                        + " To wait longer, raise tributary.startup-timeout.",
                cause);
    }
}
