package io.tributary.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.tributary.aggregate.internal.AggregateStep;
import io.tributary.aggregate.internal.EventsStep;
import io.tributary.deadletter.internal.DeadLetterFactory;
import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.function.internal.DeduplicateStep;
import io.tributary.function.internal.FunctionStep;
import io.tributary.internal.cluster.TopicLimits;
import io.tributary.internal.cluster.TopicProvisioner;
import io.tributary.internal.lifecycle.Phases;
import io.tributary.internal.lifecycle.ShutdownBudget;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TributaryProperties;
import io.tributary.join.internal.JoinStep;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.StepDiscovery;
import io.tributary.plan.internal.StepKind;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.plan.internal.config.StepDefaults;
import io.tributary.plan.internal.config.StreamsDefaultsCustomizer;
import io.tributary.runtime.internal.StepRuntime;
import io.tributary.runtime.internal.StepThreads;
import io.tributary.runtime.internal.records.LoggedStores;
import io.tributary.serde.internal.Codecs;
import io.tributary.streams.internal.CaughtUp;
import io.tributary.streams.internal.HealthProperties;
import io.tributary.streams.internal.RememberingCheck;
import io.tributary.streams.internal.StallWatch;
import io.tributary.streams.internal.StartupChecks;
import io.tributary.streams.internal.StreamsFeature;
import io.tributary.streams.internal.StreamsLifecycle;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.streams.internal.TopologyAssembly;
import io.tributary.streams.internal.TributaryStreamsFactoryBean;
import io.tributary.streams.internal.deploy.PlanText;
import io.tributary.streams.internal.deploy.TopicList;
import io.tributary.table.internal.Tables;
import io.tributary.topology.Steps;
import io.tributary.topology.internal.DefaultSteps;
import io.tributary.topology.internal.ReplayInputs;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepWiring;
import io.tributary.topology.internal.StreamStep;
import io.tributary.topology.internal.WiringContext;
import io.tributary.view.internal.Views;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.streams.StreamsBuilder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.annotation.KafkaStreamsDefaultConfiguration;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;

/** Assembles the annotated beans into the application's Kafka Streams topology. */
@AutoConfiguration(after = TributaryAutoConfiguration.class, before = KafkaAutoConfiguration.class)
@ConditionalOnClass(StreamsBuilder.class)
@ConditionalOnBean(Settings.class)
@Import({TableConfiguration.class, RuntimeConfiguration.class, ReplayConfiguration.class})
public final class TributaryStreamsAutoConfiguration {

    private TributaryStreamsAutoConfiguration() {}

    @Bean
    static StepHints tributaryStepHints() {
        return new StepHints();
    }

    @Bean
    static StreamsFactoryReplacer tributaryStreamsFactoryReplacer() {
        return new StreamsFactoryReplacer();
    }

    @Bean
    StepKind<Step> tributaryJoins(Tables tables, Views views, Codecs codecs) {
        return JoinStep.kind(tables, views, codecs);
    }

    @Bean
    StepKind<Step> tributaryFunctions(Views views) {
        return FunctionStep.kind(views);
    }

    @Bean
    StepKind<Step> tributaryAggregates() {
        return AggregateStep.kind();
    }

    @Bean
    StepKind<Step> tributaryEventAggregates(CaughtUp caughtUp) {
        return EventsStep.kind(caughtUp);
    }

    @Bean
    StepKind<Step> tributaryDeduplicates(CaughtUp caughtUp) {
        return DeduplicateStep.kind(caughtUp);
    }

    @Bean
    CaughtUp tributaryCaughtUp() {
        return new CaughtUp();
    }

    @Bean
    Plan<Step> tributaryPlan(List<StepKind<Step>> kinds, ConfigurableListableBeanFactory beans, Settings settings) {
        return new StepDiscovery<>(kinds, beans, settings, name -> StreamStep.of(name, beans)).plan();
    }

    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    RememberingCheck tributaryRememberingCheck(
            Plan<Step> plan, TributaryProperties properties, Environment environment) {
        // An application that does not start Streams by itself may have no broker at all.
        boolean startsStreams = Binder.get(environment)
                .bind("spring.kafka.streams.auto-startup", Boolean.class)
                .orElse(true);
        return new RememberingCheck(
                plan,
                startsStreams
                        ? properties.startupTimeout()
                        : Collections.min(List.of(properties.startupTimeout(), Duration.ofSeconds(3))));
    }

    /** Early, as it chooses the processing guarantee, which other defaults depend on. */
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE + 1)
    StepDefaults tributaryStepDefaults(Plan<Step> plan, ErrorProperties errors) {
        return new StepDefaults(plan, errors.replay());
    }

    @Bean
    ConfiguredStreams tributaryConfiguredStreams(TributaryStreamsFactoryBean factory) {
        return new ConfiguredStreams(requireNonNull(factory.getStreamsConfiguration()), PlannedStep.DEFAULT_PIPELINE);
    }

    @Bean
    PipelineConfigs tributaryPipelineConfigs(
            ConfiguredStreams main,
            TributaryStreamsFactoryBean factory,
            Plan<Step> plan,
            List<StreamsDefaultsCustomizer> customizers,
            Settings settings) {
        return new PipelineConfigs(main, factory.usersOwnConfiguration(), plan, customizers, settings);
    }

    @Bean
    StepWiring tributaryStepWiring(
            Plan<Step> plan,
            @Qualifier(KafkaStreamsDefaultConfiguration.DEFAULT_STREAMS_BUILDER_BEAN_NAME) StreamsBuilder builder,
            PipelineConfigs configs,
            LoggedStores stores,
            Codecs codecs,
            StepRuntime runtime,
            ReplayInputs replays) {
        return new StepWiring(
                plan, builder, configs, new WiringContext(configs.main(), stores, codecs, runtime, replays));
    }

    @Bean
    @Fallback
    Steps tributarySteps(
            ObjectProvider<StepWiring> wiring,
            ObjectProvider<PipelineConfigs> configs,
            ObjectProvider<TopologyAssembly> assembly,
            ObjectProvider<TributaryStreamsFactoryBean> factory,
            Settings settings) {
        return new DefaultSteps(
                wiring::getObject,
                () -> PlanText.of(wiring.getObject().nodes(), configs.getObject()),
                partitions -> new TopicList(configs.getObject(), settings, partitions)
                        .of(
                                assembly.getObject().topics(),
                                factory.getObject().topologies(),
                                !wiring.getObject().nodes().isEmpty()));
    }

    @Bean
    TopologyAssembly tributaryTopologyAssembly(
            StepWiring steps, List<StreamsFeature> features, Settings settings, PipelineConfigs configs) {
        return new TopologyAssembly(steps, features, settings, configs);
    }

    @Bean
    StreamsStatus tributaryStreamsStatus(
            HealthProperties properties,
            ApplicationEventPublisher events,
            ObjectProvider<ApplicationAvailability> availability) {
        return new StreamsStatus(properties, events, availability::getIfUnique);
    }

    @Bean
    StartupChecks tributaryStartupChecks(
            Codecs codecs,
            PipelineConfigs configs,
            DeadLetterFactory deadLetters,
            Plan<Step> plan,
            TopologyAssembly assembly,
            TopicLimits limits,
            TopicProvisioner provisioner,
            TributaryProperties properties) {
        return new StartupChecks(
                configs, plan, assembly, limits, provisioner, properties, deadLetters.topic(), codecs.memory());
    }

    @Bean
    StreamsLifecycle tributaryStreamsLifecycle(
            List<StreamsFeature> features,
            StartupChecks checks,
            StreamsStatus status,
            ShutdownBudget budget,
            StepThreads threads,
            StallWatch stalls) {
        return new StreamsLifecycle(features, checks, status, budget, threads, stalls);
    }

    @Bean
    StallWatch tributaryStallWatch(StepThreads threads, StreamsStatus status, HealthProperties health) {
        return new StallWatch(threads, status, health.stallLimit());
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
