package io.tributary.autoconfigure;

import io.micrometer.observation.ObservationRegistry;
import io.tributary.deadletter.internal.DeadLetterFactory;
import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.failure.OutageClassifier;
import io.tributary.hook.internal.Hooks;
import io.tributary.internal.cluster.TopicLimits;
import io.tributary.internal.lifecycle.ShutdownBudget;
import io.tributary.internal.settings.Settings;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.runtime.internal.CallExecutors;
import io.tributary.runtime.internal.StepTaskFactory;
import io.tributary.runtime.internal.StreamThreads;
import io.tributary.streams.internal.TributaryStreamsFactoryBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.thread.Threading;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** What steps run with. */
@Configuration(proxyBeanMethods = false)
class TaskConfiguration {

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
    StreamThreads tributaryStreamThreads() {
        return new StreamThreads();
    }

    @Bean
    CallExecutors tributaryCallExecutors(Environment environment) {
        return new CallExecutors(Threading.VIRTUAL.isActive(environment));
    }

    @Bean
    StepTaskFactory tributaryStepTaskFactory(
            Hooks hooks,
            DeadLetterFactory deadLetters,
            ObjectProvider<ObservationRegistry> observations,
            ObjectProvider<OutageClassifier> classifier,
            StreamThreads threads) {
        return new StepTaskFactory(
                hooks,
                deadLetters,
                () -> observations.getIfUnique(() -> ObservationRegistry.NOOP),
                () -> classifier.getIfAvailable(OutageClassifier::defaults),
                threads);
    }
}
