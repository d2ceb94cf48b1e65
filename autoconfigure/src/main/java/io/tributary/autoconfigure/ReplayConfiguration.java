package io.tributary.autoconfigure;

import io.tributary.deadletter.DeadLetters;
import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.replay.internal.BrokerRecords;
import io.tributary.replay.internal.DefaultDeadLetters;
import io.tributary.replay.internal.LetterService;
import io.tributary.replay.internal.OpenLetters;
import io.tributary.replay.internal.ReplayRequests;
import io.tributary.replay.internal.ReplayTopics;
import io.tributary.runtime.internal.ReplayRoutes;
import io.tributary.runtime.internal.StepThreads;
import io.tributary.runtime.internal.records.LoggedStores;
import io.tributary.topology.internal.StepWiring;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;

/** Listing and replaying dead letters. */
@Configuration(proxyBeanMethods = false)
class ReplayConfiguration {
    @Bean
    ReplayTopics tributaryReplayTopics(
            ErrorProperties errors,
            ConfiguredStreams streams,
            LoggedStores stores,
            ReplayRoutes routes,
            StepThreads threads,
            Plan<?> plan) {
        return new ReplayTopics(errors, streams, stores, routes, threads, plan);
    }

    @Bean
    @ConditionalOnMissingBean(TopicRecords.class)
    BrokerRecords tributaryTopicRecords(ConfiguredStreams streams) {
        return new BrokerRecords(streams);
    }

    @Bean
    OpenLetters tributaryOpenLetters(TopicRecords topics, ReplayTopics names) {
        return new OpenLetters(topics, names);
    }

    @Bean
    LetterService tributaryLetterService(
            OpenLetters letters, ReplayTopics names, StepWiring steps, ReplayRoutes routes, TopicRecords topics) {
        return new LetterService(letters, new ReplayRequests(steps, routes, names, topics), "The application");
    }

    @Bean
    @Fallback
    DeadLetters tributaryDeadLetters(ObjectProvider<LetterService> service) {
        return new DefaultDeadLetters(service::getObject);
    }
}
