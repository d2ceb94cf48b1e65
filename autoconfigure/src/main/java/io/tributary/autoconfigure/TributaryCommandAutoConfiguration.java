package io.tributary.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.observation.ObservationRegistry;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.client.ClientConfig;
import io.tributary.command.internal.client.ClientProperties;
import io.tributary.command.internal.client.CommandGateway;
import io.tributary.command.internal.client.Loopback;
import io.tributary.command.internal.client.PendingCalls;
import io.tributary.command.internal.dispatch.Dispatcher;
import io.tributary.command.internal.handler.HandlerStep;
import io.tributary.command.internal.router.ResponseRouter;
import io.tributary.command.internal.router.Routing;
import io.tributary.command.internal.server.Responding;
import io.tributary.internal.cluster.TopicProvisioner;
import io.tributary.internal.lifecycle.ShutdownBudget;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.internal.settings.TributaryProperties;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.StepKind;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.runtime.internal.StepThreads;
import io.tributary.runtime.internal.records.LoggedStores;
import io.tributary.serde.internal.Codecs;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepWiring;
import org.apache.kafka.streams.StreamsBuilder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.core.env.Environment;

/** Command clients, and in a Streams application also handlers and the delivery of their responses. */
@AutoConfiguration(after = TributaryStreamsAutoConfiguration.class)
@ConditionalOnBean(Settings.class)
public final class TributaryCommandAutoConfiguration {

    private TributaryCommandAutoConfiguration() {}

    @Bean
    ResponseProperties tributaryResponseProperties(Settings settings) {
        ResponseProperties properties = settings.bind(ResponseProperties.class);
        if (properties.isMapping()) {
            // A client may create this topic, so its settings must count as known.
            TopicSettings.of(settings, properties.mappingTopic());
        }
        return properties;
    }

    @Bean
    ClientProperties tributaryClientProperties(Settings settings) {
        return settings.bind(ClientProperties.class);
    }

    @Bean
    PendingCalls tributaryPendingCalls(ClientProperties properties, ResponseProperties responses) {
        return new PendingCalls(properties.maxInFlight(), responses.headers());
    }

    @Bean
    ClientConfig tributaryClientConfig(
            ClientProperties client,
            ResponseProperties responses,
            TributaryProperties properties,
            KafkaProperties kafka,
            KafkaConnectionDetails connection,
            Environment environment) {
        KafkaConfigBuilder configs = KafkaConfigBuilder.of(kafka);
        return new ClientConfig(
                environment.getProperty(
                        "spring.application.name",
                        requireNonNullElse(kafka.getStreams().getApplicationId(), "application")),
                client,
                responses,
                properties.startupTimeout(),
                kafka.getStreams().isAutoStartup(),
                () -> configs.admin().withConnectionDetails(connection).build(),
                () -> configs.producer().withConnectionDetails(connection).build(),
                () -> configs.consumer().withConnectionDetails(connection).build());
    }

    @Bean
    @Fallback
    CommandGateway commandClients(
            ClientConfig config,
            PendingCalls calls,
            Codecs codecs,
            TopicProvisioner provisioner,
            ShutdownBudget budget,
            ObjectProvider<ObservationRegistry> observations,
            ObjectProvider<Loopback> loopback) {
        return new CommandGateway(
                config,
                calls,
                codecs,
                provisioner,
                budget,
                () -> observations.getIfUnique(() -> ObservationRegistry.NOOP),
                loopback::getIfAvailable);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(StreamsBuilder.class)
    @ConditionalOnBean(StepWiring.class)
    static class Handlers {

        @Bean
        ResponseStats tributaryResponseStats() {
            return new ResponseStats();
        }

        @Bean
        StepKind<Step> tributaryCommandHandlers(Responding responding) {
            return HandlerStep.kind(responding);
        }

        @Bean
        Responding tributaryResponding(ResponseProperties properties, ResponseStats stats) {
            return new Responding(properties, stats);
        }

        @Bean
        Routing tributaryRouting(ResponseProperties properties, Plan<Step> plan) {
            return new Routing(properties, plan);
        }

        @Bean
        ResponseRouter tributaryResponseRouter(
                Routing routing,
                Responding responding,
                StepThreads threads,
                ConfiguredStreams streams,
                LoggedStores stores) {
            return new ResponseRouter(routing, responding, threads, streams, stores);
        }

        @Bean
        Dispatcher tributaryDispatcher(
                Routing routing,
                Responding responding,
                ConfiguredStreams streams,
                StreamsStatus status,
                ShutdownBudget budget) {
            return new Dispatcher(routing.responseSources(), responding, streams, status, budget);
        }
    }
}
