package io.tributary.streams.internal;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicLimit;
import io.tributary.plan.internal.config.ConfiguredStreams;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.streams.TopologyDescription;
import org.jspecify.annotations.Nullable;

/** Kafka trusts a task's directory however old it is, and whichever topic it was filled from. This removes those that could be silently wrong. */
public final class LocalTasks {

    private static final Duration NOTE_INTERVAL = Duration.ofMinutes(1);

    private final LocalState state;
    private final ConfiguredStreams streams;
    private final Set<String> own;
    private final Map<String, String> ids = new HashMap<>();
    private long currentAt;

    /** @param internalTopics those of Tributary's stores, in any pipeline */
    LocalTasks(LocalState state, ConfiguredStreams streams, TopologyDescription topology, Set<String> internalTopics) {
        this.state = state;
        this.streams = streams;
        this.own = topology.subtopologies().stream()
                .flatMap(part -> part.nodes().stream())
                .flatMap(node -> node instanceof TopologyDescription.Processor processor
                        ? processor.stores().stream()
                        : Stream.empty())
                .map(this::changelogOf)
                .filter(internalTopics::contains)
                .collect(Collectors.toSet());
    }

    /** Comes before each start of the pipeline. */
    void discardStale(Cluster cluster) {
        long now = System.currentTimeMillis();
        Map<String, Optional<Changelog>> known = new HashMap<>();
        List<Long> kept = new ArrayList<>();
        state.discardTasks(task -> {
            long current = Math.min(task.written(), state.currentAt());
            Optional<String> fault = task.stores().stream()
                    .sorted()
                    .map(this::changelogOf)
                    .flatMap(name -> Stream.ofNullable(faultOf(
                            name,
                            known.computeIfAbsent(name, unused -> describe(cluster, name))
                                    .orElse(null),
                            now - current)))
                    .findFirst();
            if (fault.isEmpty() && !task.stores().isEmpty()) {
                kept.add(current);
            }
            return fault;
        });
        ids.clear();
        currentAt = kept.stream().reduce(now, Math::min);
        learn(cluster);
        state.markCurrent(currentAt, ids);
    }

    /**
     * Notes the changelogs that Streams has created, and now and then the time.
     *
     * @param isCurrent whether the tasks are up to date
     */
    void follow(Cluster cluster, boolean isCurrent) {
        long now = System.currentTimeMillis();
        if (learn(cluster) || (isCurrent && now - currentAt > NOTE_INTERVAL.toMillis())) {
            currentAt = isCurrent ? now : currentAt;
            state.markCurrent(currentAt, ids);
        }
    }

    private boolean learn(Cluster cluster) {
        Map<String, TopicDescription> found = cluster.describe(
                own.stream().filter(name -> !ids.containsKey(name)).toList());
        found.forEach((name, topic) -> ids.put(name, topic.topicId().toString()));
        return !found.isEmpty();
    }

    /** A hand-written store without a changelog may never have had one. */
    private @Nullable String faultOf(String name, @Nullable Changelog changelog, long age) {
        if (changelog == null) {
            return own.contains(name) ? "'" + name + "' has been deleted" : null;
        }
        String id = state.idOf(name);
        if (id != null && !id.equals(changelog.id())) {
            return "'" + name + "' has been created anew";
        }
        return age > changelog.deleteRetention()
                ? "it is older than the delete.retention.ms of '" + name + "', and may have missed deletes"
                : null;
    }

    private static Optional<Changelog> describe(Cluster cluster, String name) {
        try {
            return Optional.ofNullable(cluster.describe(List.of(name)).get(name))
                    .map(topic -> new Changelog(
                            topic.topicId().toString(),
                            TopicLimit.deleteRetention(cluster.configuration(ConfigResource.Type.TOPIC, name))));
        } catch (AuthorizationException | InvalidTopicException noChangelogOfThisApplication) {
            return Optional.empty();
        }
    }

    private String changelogOf(String store) {
        return streams.internalTopic(store + "-changelog");
    }

    private record Changelog(String id, long deleteRetention) {}
}
