package io.tributary.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.micrometer.observation.ObservationRegistry;
import io.tributary.aggregate.internal.AggregateStep;
import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.function.internal.FunctionStep;
import io.tributary.hook.internal.Hooks;
import io.tributary.internal.Phases;
import io.tributary.internal.Settings;
import io.tributary.internal.ShutdownBudget;
import io.tributary.internal.TopicProvisioner;
import io.tributary.internal.TributaryProperties;
import io.tributary.join.internal.JoinStep;
import io.tributary.serde.internal.Codecs;
import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.HealthProperties;
import io.tributary.topology.internal.Preflight;
import io.tributary.topology.internal.StepAssembly;
import io.tributary.topology.internal.StepDiscovery;
import io.tributary.topology.internal.StepKind;
import io.tributary.topology.internal.StepServices;
import io.tributary.topology.internal.StreamsFeature;
import io.tributary.topology.internal.StreamsLifecycle;
import io.tributary.topology.internal.StreamsRuntime;
import io.tributary.topology.internal.StreamsStatus;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.streams.StreamsBuilder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.annotation.KafkaStreamsDefaultConfiguration;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;

/** Assembles the annotated beans into the application's Kafka Streams topology. */
@AutoConfiguration(after = TributaryAutoConfiguration.class, before = KafkaAutoConfiguration.class)
@ConditionalOnClass(StreamsBuilder.class)
@ConditionalOnBean(Settings.class)
public final class TributaryStreamsAutoConfiguration {

    private TributaryStreamsAutoConfiguration() {}

    @Bean
    static StreamsFactoryReplacer tributaryStreamsFactoryReplacer() {
        return new StreamsFactoryReplacer();
    }

    @Bean
    StepKind tributaryJoins(Tables tables) {
        return JoinStep.kind(tables);
    }

    @Bean
    StepKind tributaryFunctions() {
        return FunctionStep.kind();
    }

    @Bean
    StepKind tributaryAggregates() {
        return AggregateStep.kind();
    }

    @Bean
    StreamsRuntime tributaryStreamsRuntime(ErrorProperties errors) {
        return new StreamsRuntime(errors);
    }

    @Bean
    Tables globalTables(Settings settings, Codecs codecs, StreamsRuntime runtime) {
        return new Tables(settings, codecs, runtime);
    }

    @Bean
    Hooks tributaryHooks(
            DefaultListableBeanFactory beans, Settings settings, StreamsRuntime runtime, ShutdownBudget budget) {
        return new Hooks(beans, settings, runtime::applicationId, budget);
    }

    @Bean
    StepAssembly tributarySteps(
            List<StepKind> kinds,
            ConfigurableListableBeanFactory beans,
            Settings settings,
            StreamsRuntime runtime,
            Codecs codecs,
            Hooks hooks,
            ObjectProvider<ObservationRegistry> observations) {
        return new StepAssembly(
                new StepDiscovery(kinds, beans, settings),
                () -> beans.getBean(
                        KafkaStreamsDefaultConfiguration.DEFAULT_STREAMS_BUILDER_BEAN_NAME, StreamsBuilder.class),
                new StepServices(
                        runtime, codecs, hooks, () -> observations.getIfUnique(() -> ObservationRegistry.NOOP)));
    }

    @Bean
    StreamsStatus tributaryStreamsStatus(
            HealthProperties properties,
            ApplicationEventPublisher events,
            ObjectProvider<ApplicationAvailability> availability) {
        return new StreamsStatus(properties, events, availability::getIfUnique);
    }

    @Bean
    StreamsLifecycle tributaryStreamsLifecycle(
            List<StreamsFeature> features,
            StreamsRuntime runtime,
            TopicProvisioner provisioner,
            TributaryProperties properties,
            StreamsStatus status,
            ShutdownBudget budget) {
        return new StreamsLifecycle(
                features, new Preflight(runtime, provisioner, properties.startupTimeout()), status, budget);
    }

    @Bean
    StreamsBuilderFactoryBeanConfigurer tributaryShutdownConfigurer(TributaryProperties properties, Settings settings) {
        return new ShutdownConfigurer(properties.shutdownTimeout(), settings);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingBean(name = KafkaStreamsDefaultConfiguration.DEFAULT_STREAMS_BUILDER_BEAN_NAME)
    @EnableKafkaStreams
    static class EnableStreams {}

    /** Runs after Boot's configurer and before the user's, which can therefore override it. */
    private record ShutdownConfigurer(Duration timeout, Settings settings)
            implements StreamsBuilderFactoryBeanConfigurer {

        @Override
        public void configure(StreamsBuilderFactoryBean factory) {
            factory.setPhase(Phases.STREAMS);
            factory.setCloseTimeout((int) Math.max(1, timeout.toSeconds()));
            // A static member stays in its group on purpose.
            boolean isStatic = requireNonNull(factory.getStreamsConfiguration()).keySet().stream()
                    .anyMatch(key -> key.toString().endsWith(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG));
            if (!isStatic && !settings.has(ConfigurationPropertyName.of("spring.kafka.streams.leave-group-on-close"))) {
                factory.setLeaveGroupOnClose(true);
            }
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE + 1;
        }
    }
}
