package io.tributary.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Managed services refuse some sizes and ages of segments. Those are only tuning, so a topic is then created without them. */
public final class TopicTuning {

    private static final Logger log = LoggerFactory.getLogger(TopicTuning.class);

    private TopicTuning() {}

    /** Blocks until the first attempt has ended. After a second one, the topics that the first has created are reported to exist. */
    public static CreateTopicsResult create(Admin admin, Collection<NewTopic> topics, CreateTopicsOptions options) {
        CreateTopicsResult result = admin.createTopics(topics, options);
        Set<String> refused = new TreeSet<>();
        for (NewTopic topic : topics) {
            Throwable refusal =
                    isTuned(topic) ? refusal(requireNonNull(result.values().get(topic.name()))) : null;
            if (refusal != null) {
                log.info(
                        "Creating '{}' without its segment settings, as the broker has refused it: {}",
                        topic.name(),
                        Text.cause(refusal));
                refused.add(topic.name());
            }
        }
        return refused.isEmpty()
                ? result
                : admin.createTopics(
                        topics.stream()
                                .map(topic -> refused.contains(topic.name()) ? untuned(topic) : topic)
                                .toList(),
                        options);
    }

    private static @Nullable Throwable refusal(Future<?> creation) {
        try {
            creation.get();
            return null;
        } catch (ExecutionException ex) {
            Throwable cause = ex.getCause();
            return cause instanceof RetriableException || cause instanceof TopicExistsException ? null : cause;
        } catch (InterruptedException ex) {
            throw new InterruptException(ex);
        }
    }

    private static boolean isTuned(NewTopic topic) {
        return topic.configs() != null && topic.configs().keySet().stream().anyMatch(TopicTuning::isTuning);
    }

    private static NewTopic untuned(NewTopic topic) {
        Map<String, String> configs = new HashMap<>(topic.configs());
        configs.keySet().removeIf(TopicTuning::isTuning);
        return new NewTopic(topic.name(), topic.numPartitions(), topic.replicationFactor()).configs(configs);
    }

    private static boolean isTuning(String setting) {
        return setting.startsWith("segment.");
    }
}
