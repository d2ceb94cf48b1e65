package io.tributary.autoconfigure;

import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.hook.internal.Hooks;
import io.tributary.internal.cluster.TopicProvisioner;
import io.tributary.internal.lifecycle.ShutdownBudget;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TributaryProperties;
import io.tributary.serde.TopicSerdes;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.DefaultTopicSerdes;
import io.tributary.serde.internal.SerdeChooser;
import io.tributary.serde.internal.debezium.DebeziumFormat;
import io.tributary.serde.internal.format.Format;
import io.tributary.serde.internal.json.JsonMappers;
import io.tributary.serde.internal.json.JsonTextFormat;
import io.tributary.streams.internal.HealthProperties;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Fallback;
import org.springframework.core.env.ConfigurableEnvironment;
import tools.jackson.databind.json.JsonMapper;

/** What every application has, with or without Kafka Streams on its class path: settings and serdes. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "tributary.enabled", matchIfMissing = true)
public final class TributaryAutoConfiguration {

    private TributaryAutoConfiguration() {}

    @Bean
    static LazyInitializationExcludeFilter tributaryEagerBeans() {
        return new EagerBeans();
    }

    @Bean
    Settings tributarySettings(ConfigurableEnvironment environment) {
        return new Settings(environment);
    }

    @Bean
    TributaryProperties tributaryProperties(Settings settings) {
        return settings.bind(TributaryProperties.class);
    }

    @Bean
    ErrorProperties tributaryErrorProperties(Settings settings) {
        return settings.bind(ErrorProperties.class);
    }

    @Bean
    HealthProperties tributaryHealthProperties(Settings settings) {
        return settings.bind(HealthProperties.class);
    }

    @Bean
    ShutdownBudget tributaryShutdownBudget(TributaryProperties properties) {
        return new ShutdownBudget(properties.shutdownTimeout());
    }

    @Bean
    TopicProvisioner tributaryTopicProvisioner(Settings settings, TributaryProperties properties) {
        return new TopicProvisioner(settings, properties.createTopics());
    }

    @Bean
    JsonMappers tributaryJsonMappers(ObjectProvider<JsonMapper> mapper, Settings settings) {
        return new JsonMappers(mapper.getIfUnique(JsonMapper::shared), settings);
    }

    @Bean
    Format tributaryJsonFormat(JsonMappers mappers) {
        return new JsonTextFormat(mappers);
    }

    @Bean
    Format tributaryDebeziumFormat(JsonMappers mappers) {
        return new DebeziumFormat(mappers);
    }

    @Bean
    @Fallback
    TopicSerdes topicSerdes(Codecs codecs) {
        return new DefaultTopicSerdes(codecs);
    }

    @Bean
    Codecs tributaryCodecs(
            Settings settings,
            ConfigurableListableBeanFactory beans,
            JsonMappers mappers,
            List<Format> formats,
            KafkaProperties kafka) {
        return new Codecs(
                settings,
                new SerdeChooser(
                        beans, () -> KafkaConfigBuilder.of(kafka).streams().build(), mappers, formats));
    }

    /** A lifecycle bean, as only then has everything asked for its settings. It is the first to start. */
    @Bean
    SmartLifecycle tributarySettingsCheck(Settings settings, ObjectProvider<Hooks> hooks) {
        return new SettingsCheck(settings, hooks);
    }

    private record SettingsCheck(Settings settings, ObjectProvider<Hooks> hooks) implements SmartLifecycle {

        @Override
        public void start() {
            hooks.ifAvailable(Hooks::declareSettings);
            settings.rejectUnknownKeys();
        }

        @Override
        public void stop() {}

        @Override
        public boolean isRunning() {
            return false;
        }

        @Override
        public int getPhase() {
            return Integer.MIN_VALUE;
        }
    }
}
