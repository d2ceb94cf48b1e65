package io.tributary.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.observation.ObservationRegistry;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.client.ClientConfig;
import io.tributary.command.internal.client.ClientProperties;
import io.tributary.command.internal.client.CommandGateway;
import io.tributary.command.internal.client.PendingCalls;
import io.tributary.command.internal.dispatch.Dispatcher;
import io.tributary.command.internal.handler.HandlerStep;
import io.tributary.command.internal.handler.ResponseRouter;
import io.tributary.internal.Settings;
import io.tributary.internal.ShutdownBudget;
import io.tributary.internal.TopicProvisioner;
import io.tributary.internal.TopicSettings;
import io.tributary.internal.TributaryProperties;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.StepAssembly;
import io.tributary.topology.internal.StepKind;
import io.tributary.topology.internal.StreamsRuntime;
import io.tributary.topology.internal.StreamsStatus;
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
import org.springframework.core.env.Environment;

/** Command clients, and in a Streams application also handlers and the delivery of their responses. */
@AutoConfiguration(after = TributaryStreamsAutoConfiguration.class)
@ConditionalOnBean(Settings.class)
public final class TributaryCommandAutoConfiguration {

    private TributaryCommandAutoConfiguration() {}

    @Bean
    ResponseProperties tributaryResponseProperties(Settings settings) {
        ResponseProperties properties = settings.bind(ResponseProperties.class);
        if (properties.isMapping()) { // a client may create it, and so needs its settings
            TopicSettings.of(settings, properties.mappingTopic());
        }
        return properties;
    }

    @Bean
    ClientProperties tributaryClientProperties(Settings settings) {
        return settings.bind(ClientProperties.class);
    }

    @Bean
    PendingCalls tributaryPendingCalls(ClientProperties properties) {
        return new PendingCalls(properties.maxInFlight());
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
    CommandGateway commandClients(
            ClientConfig config,
            PendingCalls calls,
            Codecs codecs,
            TopicProvisioner provisioner,
            ShutdownBudget budget,
            ObjectProvider<ObservationRegistry> observations) {
        return new CommandGateway(
                config,
                calls,
                codecs,
                provisioner,
                budget,
                () -> observations.getIfUnique(() -> ObservationRegistry.NOOP));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(StreamsBuilder.class)
    @ConditionalOnBean(StepAssembly.class)
    static class Handlers {

        @Bean
        ResponseStats tributaryResponseStats() {
            return new ResponseStats();
        }

        @Bean
        StepKind tributaryCommandHandlers(ResponseProperties properties, ResponseStats stats) {
            return HandlerStep.kind(properties, stats);
        }

        @Bean
        ResponseRouter tributaryResponseRouter(
                ResponseProperties properties, ResponseStats stats, StepAssembly steps, StreamsRuntime runtime) {
            return new ResponseRouter(properties, stats, steps, runtime);
        }

        @Bean
        Dispatcher tributaryDispatcher(
                ResponseRouter router,
                ResponseProperties properties,
                ResponseStats stats,
                StreamsRuntime runtime,
                StreamsStatus status,
                ShutdownBudget budget) {
            return new Dispatcher(router::usesOutbox, properties, stats, runtime, status, budget);
        }
    }
}
