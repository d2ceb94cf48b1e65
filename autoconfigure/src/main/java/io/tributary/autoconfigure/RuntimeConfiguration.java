package io.tributary.autoconfigure;

import io.micrometer.observation.ObservationRegistry;
import io.tributary.deadletter.internal.DeadLetterFactory;
import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.failure.OutageClassifier;
import io.tributary.hook.internal.Hooks;
import io.tributary.internal.MemoryBudget;
import io.tributary.internal.cluster.TopicLimits;
import io.tributary.internal.lifecycle.ShutdownBudget;
import io.tributary.internal.settings.Settings;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.runtime.internal.Clock;
import io.tributary.runtime.internal.ReplayRoutes;
import io.tributary.runtime.internal.StepRuntime;
import io.tributary.runtime.internal.StepThreads;
import io.tributary.runtime.internal.records.LoggedStores;
import io.tributary.streams.internal.HealthProperties;
import io.tributary.streams.internal.TributaryStreamsFactoryBean;
import org.apache.kafka.streams.state.Stores;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.thread.Threading;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.core.env.Environment;

/** What steps run with. */
@Configuration(proxyBeanMethods = false)
class RuntimeConfiguration {

    @Bean
    TopicLimits tributaryTopicLimits(PipelineConfigs pipelines) {
        return pipelines.newTopicLimits();
    }

    @Bean
    DeadLetterFactory tributaryDeadLetterFactory(
            ConfiguredStreams streams, ErrorProperties errors, TopicLimits limits) {
        return new DeadLetterFactory(streams.applicationId(), errors, limits);
    }

    @Bean
    Hooks tributaryHooks(
            DefaultListableBeanFactory beans,
            Settings settings,
            ConfiguredStreams streams,
            ShutdownBudget budget,
            TributaryStreamsFactoryBean factory) {
        return new Hooks(beans, settings, streams.applicationId(), budget, factory::getPhase);
    }

    @Bean
    @Fallback
    Clock tributaryClock() {
        return new Clock() {};
    }

    @Bean
    @Fallback
    MemoryBudget tributaryMemoryBudget() {
        return new MemoryBudget(Runtime.getRuntime().maxMemory() / 4);
    }

    @Bean
    @Fallback
    LoggedStores tributaryLoggedStores(TopicLimits limits, MemoryBudget memory) {
        return new LoggedStores(limits, memory, Stores::persistentKeyValueStore);
    }

    @Bean
    StepThreads tributaryStepThreads(
            Clock clock, MemoryBudget memory, Environment environment, HealthProperties health) {
        return new StepThreads(clock, memory, Threading.VIRTUAL.isActive(environment), health.stallLimit());
    }

    @Bean
    ReplayRoutes tributaryReplayRoutes() {
        return new ReplayRoutes();
    }

    @Bean
    StepRuntime tributaryStepRuntime(
            Hooks hooks,
            DeadLetterFactory deadLetters,
            ObjectProvider<ObservationRegistry> observations,
            ObjectProvider<OutageClassifier> classifier,
            StepThreads threads,
            ReplayRoutes replays) {
        return new StepRuntime(
                hooks,
                deadLetters,
                () -> observations.getIfUnique(() -> ObservationRegistry.NOOP),
                () -> classifier.getIfAvailable(OutageClassifier::defaults),
                threads,
                replays);
    }
}
