package io.tributary.plan.internal.config;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.TopicLimits;
import io.tributary.internal.settings.Settings;
import io.tributary.kafka.internal.StreamsInternals;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.PlannedStep;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.kafka.streams.StreamsConfig;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** The configuration of every pipeline. */
public final class PipelineConfigs {
    private final Map<String, ConfiguredStreams> all = new TreeMap<>();

    /** @param usersOwn the default pipeline's settings before Tributary added to them */
    public PipelineConfigs(
            ConfiguredStreams main,
            Properties usersOwn,
            Plan<?> plan,
            List<StreamsDefaultsCustomizer> customizers,
            Settings settings) {
        all.put(PlannedStep.DEFAULT_PIPELINE, main);
        for (String name : plan.pipelines()) {
            StreamsDefaults defaults =
                    new StreamsDefaults(propertiesOf(name, main.applicationId(), usersOwn, settings), name);
            customizers.forEach(customizer -> customizer.customize(defaults));
            all.put(name, new ConfiguredStreams(defaults.properties(), name));
        }
    }

    /** The default one comes first. */
    public Collection<ConfiguredStreams> all() {
        return all.values();
    }

    public ConfiguredStreams of(String pipeline) {
        return requireNonNull(all.get(pipeline));
    }

    public ConfiguredStreams main() {
        return of(PlannedStep.DEFAULT_PIPELINE);
    }

    /** The limits as far as the configuration tells them. Where pipelines differ, the strictest holds for all. */
    public TopicLimits newTopicLimits() {
        Map<String, String> internal = new HashMap<>();
        all().forEach(one ->
                one.internalTopicConfig().forEach((key, value) -> internal.merge(key, value, PipelineConfigs::lower)));
        return new TopicLimits(
                all().stream().mapToInt(ConfiguredStreams::maxRequest).min().orElseThrow(), internal);
    }

    private static String lower(String one, String other) {
        return one.matches("\\d+") && other.matches("\\d+") && Long.parseLong(other) < Long.parseLong(one)
                ? other
                : one;
    }

    private static Properties propertiesOf(String name, String applicationId, Properties usersOwn, Settings settings) {
        ConfigurationPropertyName prefix = Settings.ofBean("pipelines", name);
        Map<String, String> own =
                settings.bind(prefix, PipelineSettings.class, Map.of()).properties();
        for (String shared : List.of(StreamsConfig.APPLICATION_ID_CONFIG, StreamsConfig.BOOTSTRAP_SERVERS_CONFIG)) {
            if (own.containsKey(shared)) {
                throw new StartupException(
                        "The pipeline '" + name + "' sets " + shared + ", which it must take from the application.",
                        "Remove it from " + prefix + ".properties.");
            }
        }
        Properties properties = new Properties();
        properties.putAll(usersOwn);
        properties.computeIfPresent(StreamsConfig.CLIENT_ID_CONFIG, (key, id) -> id + "." + name);
        properties.putAll(own);
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, ConfiguredStreams.groupId(applicationId, name));
        // Internal topics keep the application's prefix. So a step takes its state along to another pipeline, and the
        // rights on them stay the same.
        properties.put(StreamsInternals.topicPrefixSetting(), applicationId);
        return properties;
    }
}
