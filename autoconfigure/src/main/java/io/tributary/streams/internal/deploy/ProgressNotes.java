package io.tributary.streams.internal.deploy;

import io.tributary.internal.cluster.Cluster;
import io.tributary.topology.internal.StepNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicDescription;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link Progress} of the running plan in the {@link NoteTopic}, and notices state that is deleted under it. */
final class ProgressNotes {

    private final NoteTopic notes;
    private final String applicationId;
    private final List<Readers> all;
    private final Set<String> topics;
    private final Map<String, Progress> noted = new HashMap<>();

    ProgressNotes(NoteTopic notes, String applicationId, List<StepNode> nodes) {
        this.notes = notes;
        this.applicationId = applicationId;
        this.all = Readers.of(nodes, node -> node.planned().pipeline());
        this.topics = Readers.topicsOf(all);
    }

    /** Takes the topics as they are now for the right ones. */
    void begin(Cluster cluster) {
        noted.clear();
        write(cluster, cluster.describe(topics));
    }

    /**
     * Notes new topics and first offsets. Once a topic is lost nothing is noted, so that the next start finds out too.
     *
     * @param always whether to note the progress even if there is nothing of that kind
     * @return a topic with state that is no longer the one that it was, or null
     */
    @Nullable
    String follow(Cluster cluster, boolean always) {
        Map<String, TopicDescription> now = cluster.describe(topics);
        for (Readers readers : all) {
            Progress last = lastOf(readers);
            Optional<String> lost = readers.lastingTopics()
                    .filter(topic -> last.hasLost(topic, now))
                    .findFirst();
            if (lost.isPresent() || last.hasLost(readers.source(), now)) {
                return lost.orElse(now.containsKey(readers.source()) ? readers.source() : null);
            }
        }
        if (always
                || observe(cluster, now, Map.of(), false).entrySet().stream()
                        .anyMatch(seen -> !seen.getValue().hasShapeOf(lastOf(seen.getKey())))) {
            write(cluster, now);
        }
        return null;
    }

    private Progress lastOf(Readers readers) {
        return noted.getOrDefault(readers.key(), Progress.NONE);
    }

    private void write(Cluster cluster, Map<String, TopicDescription> now) {
        Map<String, Long> sizes = cluster.sizes(all.stream()
                .flatMap(Readers::lastingTopics)
                .map(now::get)
                .filter(Objects::nonNull)
                .toList());
        Map<Readers, Progress> seen = observe(cluster, now, sizes, true);
        if (!seen.isEmpty()) {
            notes.write(seen.entrySet().stream()
                    .collect(Collectors.toMap(
                            one -> one.getKey().key(), one -> one.getValue().toBytes())));
            seen.forEach((readers, progress) -> noted.put(readers.key(), progress));
        }
    }

    private Map<Readers, Progress> observe(
            Cluster cluster, Map<String, TopicDescription> now, Map<String, Long> sizes, boolean stable) {
        Groups groups = new Groups(cluster, applicationId);
        Map<String, Map<String, Map<Integer, Long>>> byPipeline = new HashMap<>();
        Map<Readers, Progress> seen = new HashMap<>();
        for (Readers readers : all) {
            Map<String, Map<Integer, Long>> offsets =
                    byPipeline.computeIfAbsent(readers.pipeline(), pipeline -> groups.positions(pipeline, stable));
            Map<String, Progress.Seen> each = new TreeMap<>();
            readers.topics()
                    .map(now::get)
                    .filter(Objects::nonNull)
                    .forEach(topic -> each.put(
                            topic.name(),
                            new Progress.Seen(
                                    topic.topicId().toString(),
                                    sizes.getOrDefault(topic.name(), 0L),
                                    offsets.getOrDefault(topic.name(), Map.of()))));
            seen.put(readers, new Progress(each));
        }
        return seen;
    }
}
