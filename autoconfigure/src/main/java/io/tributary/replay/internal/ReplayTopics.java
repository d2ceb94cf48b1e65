package io.tributary.replay.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.deadletter.internal.Replay;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.StartupException;
import io.tributary.internal.Types;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.Output;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.runtime.internal.ReplayRoutes;
import io.tributary.runtime.internal.StepThreads;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.LoggedStores;
import io.tributary.streams.internal.StartContext;
import io.tributary.streams.internal.StreamsFeature;
import io.tributary.topology.internal.ReplayInputs;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.DigestUtils;

/**
 * The topics of replays. Each source of each pipeline has one for requests, with as many partitions. So a request comes to the
 * task that the record came to, which can then tell a second request for the same letter.
 */
public final class ReplayTopics implements ReplayInputs, StreamsFeature {
    private static final Logger log = LoggerFactory.getLogger(ReplayTopics.class);
    private static final String USER = "The replay of dead letters";

    private final ErrorProperties properties;
    private final ConfiguredStreams streams;
    private final LoggedStores stores;
    private final ReplayRoutes routes;
    private final StepThreads threads;
    private final boolean hasViews;
    private final Plan<?> plan;
    private final List<Requests> requests = new CopyOnWriteArrayList<>();
    private volatile Map<String, Integer> partitions = Map.of();

    public ReplayTopics(
            ErrorProperties properties,
            ConfiguredStreams streams,
            LoggedStores stores,
            ReplayRoutes routes,
            StepThreads threads,
            Plan<?> plan) {
        this.hasViews = plan.writes(Output.CLOSED_LETTERS);
        this.plan = plan;
        this.properties = properties;
        this.streams = streams;
        this.stores = stores;
        this.routes = routes;
        this.threads = threads;
    }

    @Override
    public @Nullable Replays of(String source, String next, StreamsBuilder builder, ConfiguredStreams config) {
        if (!isOn()) {
            return null;
        }
        String name = nameOf(config.pipeline(), source);
        String topic = requestsFor(config.pipeline(), source);
        LoggedStore claims = stores.create(name, State.Medium.DISK, config);
        requests.add(new Requests(
                topic,
                source,
                claims.changelog(),
                config.groupId(),
                plan.flows().readWith(config.pipeline(), source)));
        RowWatches watches = new RowWatches();
        KStream<byte[], Object> replays = builder.addStateStore(claims.builder()).stream(
                        topic, config.consumed(name + ".source", Serdes.ByteArray(), Serdes.ByteArray()))
                .process(
                        () -> new ReplayProcessor(
                                claims,
                                watches,
                                name + ".closings",
                                next,
                                () -> {
                                    threads.current().pauseWith(topic, source);
                                    return threads.current();
                                },
                                record -> obstacle(record, config.pipeline(), source)),
                        Named.as(name),
                        name);
        replays.to(
                closings(),
                Produced.<byte[], Object>with(Serdes.ByteArray(), Types.checked(Serdes.ByteArray()))
                        .withName(name + ".closings"));
        return new Replays(replays, watches::saw);
    }

    @Override
    public List<TopicUse> topics() {
        return requests.isEmpty() && !hasViews
                ? List.of()
                : Stream.concat(
                                Stream.of(new TopicUse(
                                        closings(),
                                        TopicUse.Role.REPLAYS,
                                        USER,
                                        List.of(),
                                        Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT))),
                                requests.stream()
                                        .map(one -> new TopicUse(
                                                one.topic(),
                                                TopicUse.Role.REPLAYS,
                                                USER,
                                                List.of(one.source()),
                                                Map.of(
                                                        TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
                                                        String.valueOf(BrokerRecords.MAX_BYTES),
                                                        TopicConfig.RETENTION_MS_CONFIG,
                                                        String.valueOf(ReplayProcessor.CLAIMS_KEPT.toMillis() / 2)))))
                        .toList();
    }

    @Override
    public void beforeStart(StartContext start) {
        partitions = start.topics().values().stream()
                .collect(Collectors.toMap(
                        TopicDescription::name, topic -> topic.partitions().size()));
        for (Requests one : requests) {
            start.cluster()
                    .describe(List.of(one.topic(), one.changelog()))
                    .values()
                    .forEach(topic -> match(
                            topic,
                            topic.name().equals(one.topic())
                                    ? one.source()
                                    : Collections.max(one.together(), Comparator.comparingInt(this::partitionsOf)),
                            start.cluster()));
        }
        if (start.topics().containsKey(deadLetters())) {
            warnOfExpiry(start.cluster().configuration(ConfigResource.Type.TOPIC, deadLetters()));
        }
    }

    public boolean isOn() {
        return properties.replay();
    }

    /** A view closes its letters even where no one else can. */
    boolean hasClosings() {
        return isOn() || hasViews;
    }

    String applicationId() {
        return streams.applicationId();
    }

    public String deadLetters() {
        return properties.topicFor(applicationId());
    }

    String closings() {
        return Output.CLOSED_LETTERS.topic(applicationId());
    }

    String requestsFor(String pipeline, String source) {
        return applicationId() + "." + nameOf(pipeline, source);
    }

    /** Each topic of requests, with the group that reads it. */
    Map<String, String> allRequests() {
        return requests.stream().collect(Collectors.toMap(Requests::topic, Requests::group));
    }

    int partitionsOf(String topic) {
        return partitions.getOrDefault(topic, 1);
    }

    private @Nullable String obstacle(SourceRecord record, String pipeline, String source) {
        Replay replay = requireNonNull(record.replay());
        PlannedStep step = routes.step(replay.step());
        return step != null
                        && !(step.pipeline().equals(pipeline)
                                && step.sourceTopics().contains(source))
                ? "the chain of '" + step.name() + "' has moved"
                : routes.obstacle(replay.step(), record.topic(), replay.wanted());
    }

    private static String nameOf(String pipeline, String source) {
        return "replays" + (pipeline.isEmpty() ? "" : "-" + pipeline) + "."
                + (source.length() <= 100 ? source : DigestUtils.md5DigestAsHex(source.getBytes(UTF_8)));
    }

    private void match(TopicDescription topic, String source, Cluster cluster) {
        int wanted = partitionsOf(source);
        String problem =
                "The topic '" + topic.name() + "' has " + topic.partitions().size() + " partitions, but '" + source
                        + "', whose dead letters it replays, has " + wanted + ".";
        if (topic.partitions().size() > wanted) {
            throw new StartupException(problem, "Stop all instances and delete it. No dead letter is lost by that.");
        }
        try {
            if (topic.partitions().size() < wanted) {
                cluster.grow(topic.name(), wanted);
            }
        } catch (KafkaException ex) {
            throw new StartupException(problem, "Raise its partitions to " + wanted + ".", ex);
        }
    }

    private void warnOfExpiry(Map<String, String> config) {
        String retention = config.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "-1");
        if (config.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "").contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
            log.warn(
                    "The dead-letter topic '{}' is compacted, so a letter is lost when a later one has its key. Set cleanup.policy=delete on it.",
                    deadLetters());
        } else if (!retention.equals("-1") && properties.retention() == null) {
            log.warn(
                    "The dead-letter topic '{}' deletes letters after {}, open or not. Set retention.ms=-1 on it, or tributary.errors.retention if that is meant.",
                    deadLetters(),
                    Duration.ofMillis(Long.parseLong(retention)));
        }
    }

    private record Requests(String topic, String source, String changelog, String group, Set<String> together) {}
}
