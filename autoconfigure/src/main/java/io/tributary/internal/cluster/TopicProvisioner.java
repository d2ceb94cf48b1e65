package io.tributary.internal.cluster;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.internal.settings.TributaryProperties;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;

/** Makes sure that topics exist, creating those that {@code tributary.create-topics} allows. */
public final class TopicProvisioner {

    private final Settings settings;
    private final TributaryProperties.CreateTopics policy;

    public TopicProvisioner(Settings settings, TributaryProperties.CreateTopics policy) {
        this.settings = settings;
        this.policy = policy;
    }

    public boolean mayCreateOwn() {
        return policy != TributaryProperties.CreateTopics.NONE;
    }

    /** Describes the topics, or throws a {@link StartupException} that names every missing one. */
    public Map<String, TopicDescription> provide(Cluster cluster, List<TopicUse> uses, Optional<Short> replicas) {
        Set<String> names = uses.stream().map(TopicUse::topic).collect(Collectors.toSet());
        try {
            Map<String, TopicDescription> found = cluster.describe(names);
            List<TopicUse> absent =
                    uses.stream().filter(use -> !found.containsKey(use.topic())).toList();
            rejectUnlessCreatable(absent);
            if (absent.isEmpty()) {
                return found;
            }
            create(
                    cluster,
                    absent.stream().filter(use -> use.sizedBy().isEmpty()).toList(),
                    replicas);
            create(
                    cluster,
                    absent.stream().filter(use -> !use.sizedBy().isEmpty()).toList(),
                    replicas);
            return cluster.describeCreated(names);
        } catch (KafkaException ex) {
            throw new StartupException(
                    "Tributary cannot describe or create the topics " + new TreeSet<>(names) + ": " + Text.cause(ex),
                    "Give this application's Kafka user Describe on each of them. Create the missing ones yourself, or give it Create too.",
                    ex);
        }
    }

    private void create(Cluster cluster, List<TopicUse> uses, Optional<Short> replicas) {
        Map<String, NewTopic> created = new TreeMap<>();
        for (TopicUse use : uses) {
            Optional<Integer> partitions = Optional.ofNullable(
                            TopicSettings.of(settings, use.topic()).partitions())
                    .or(() -> cluster.describeCreated(use.sizedBy()).values().stream()
                            .map(topic -> topic.partitions().size())
                            .reduce(Integer::sum));
            created.computeIfAbsent(
                            use.topic(), topic -> new NewTopic(topic, partitions, replicas).configs(new HashMap<>()))
                    .configs()
                    .putAll(use.allConfigs());
        }
        if (!created.isEmpty()) {
            cluster.create(created.values());
        }
    }

    private void rejectUnlessCreatable(List<TopicUse> absent) {
        String missing = absent.stream()
                .filter(use -> policy != TributaryProperties.CreateTopics.ALL
                        && !(use.role().isOwn() && mayCreateOwn()))
                .map(use -> use.user() + " needs the topic '" + use.topic() + "' as " + use.role()
                        + ", but it does not exist.")
                .distinct()
                .collect(Collectors.joining(System.lineSeparator()));
        if (!missing.isEmpty()) {
            throw new StartupException(
                    missing,
                    "Correct the name, create the topic (a NewTopic bean will do), or set tributary.create-topics=all.");
        }
    }
}
