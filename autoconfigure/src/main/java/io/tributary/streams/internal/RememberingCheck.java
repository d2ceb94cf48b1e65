package io.tributary.streams.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.StreamsDefaults;
import io.tributary.plan.internal.config.StreamsDefaultsCustomizer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.StringUtils;

/**
 * Deletes pass a split or a new key only with changelogs and transactions, which a program that ran without them may not get.
 * The topology depends on the answer, so the broker is asked before it is built.
 */
public record RememberingCheck(Plan<?> plan, Duration timeout) implements StreamsDefaultsCustomizer {

    private static final Logger log = LoggerFactory.getLogger(RememberingCheck.class);

    @Override
    public void customize(StreamsDefaults defaults) {
        List<PlannedStep> steps = plan.flows().remembering();
        // A view needs both anyway.
        if (steps.isEmpty()
                || plan.steps().stream().anyMatch(step -> step.spec().follows())
                || !defaults.pipeline().equals(PlannedStep.DEFAULT_PIPELINE)) {
            return;
        }
        String guarantee = defaults.get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG);
        String unwanted = guarantee != null && StringUtils.startsWithIgnoreCase(guarantee, "at")
                ? "processing.guarantee is at_least_once"
                : null;
        String obstacle = askBroker(defaults, steps, unwanted);
        if (obstacle != null) {
            plan.rememberNothing();
            steps.forEach(step -> log.warn(
                    "{} splits or re-keys rows, but cannot remember what each has produced: {}. So when a row changes or is deleted, its earlier results stay. Set onDelete = DROP if that is meant.",
                    step.spec(),
                    obstacle));
        }
    }

    /** A step that has begun to remember must go on, or its rows would be counted twice. */
    private @Nullable String askBroker(StreamsDefaults defaults, List<PlannedStep> steps, @Nullable String unwanted) {
        Properties properties = new Properties();
        properties.putAll(defaults.properties());
        properties.remove(StreamsConfig.PROCESSING_GUARANTEE_CONFIG);
        ConfiguredStreams streams = new ConfiguredStreams(properties, defaults.pipeline());
        List<String> changelogs = steps.stream()
                .map(step -> streams.internalTopic(step.spec().id() + State.PRODUCED.topicSuffix()))
                .toList();
        try (Cluster cluster =
                new Cluster(streams.config().getAdminConfigs(streams.applicationId() + "-tributary"), timeout)) {
            Collection<Node> brokers = cluster.brokers();
            if (!cluster.describe(changelogs).isEmpty()) {
                return null;
            }
            if (unwanted != null) {
                return unwanted;
            }
            cluster.await(cluster.admin()
                    .createTopics(
                            List.of(new NewTopic(
                                    changelogs.get(0),
                                    1,
                                    streams.config()
                                            .getInt(StreamsConfig.REPLICATION_FACTOR_CONFIG)
                                            .shortValue())),
                            new CreateTopicsOptions().validateOnly(true))
                    .all());
            return new TransactionCheck(streams.applicationId(), plan, timeout).obstacle(cluster, brokers);
        } catch (TopicExistsException raced) {
            return null;
        } catch (StartupException unreachable) {
            return unwanted; // the start says so, if there is one
        } catch (RetriableException ex) {
            throw new StartupException(
                    "The broker did not tell whether '" + changelogs.get(0) + "' can be created: " + Text.cause(ex)
                            + ".",
                    "Start again, or raise tributary.startup-timeout.",
                    ex);
        } catch (ApiException refused) {
            return "its changelog '" + changelogs.get(0) + "' cannot be created (" + Text.cause(refused) + ")";
        }
    }
}
