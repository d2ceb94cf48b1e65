package io.tributary.autoconfigure;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.client.PendingCalls;
import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.internal.settings.Settings;
import io.tributary.operations.internal.ClientMeters;
import io.tributary.operations.internal.LetterMeters;
import io.tributary.operations.internal.Reports;
import io.tributary.operations.internal.StreamsHealth;
import io.tributary.operations.internal.StreamsMeters;
import io.tributary.operations.internal.StreamsReadiness;
import io.tributary.operations.internal.TributaryEndpoint;
import io.tributary.operations.internal.console.ConsoleEndpoint;
import io.tributary.operations.internal.console.Inquiries;
import io.tributary.operations.internal.console.ReactiveCsrfFilter;
import io.tributary.operations.internal.console.RecordsEndpoint;
import io.tributary.operations.internal.console.SourceLag;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.replay.internal.LetterService;
import io.tributary.replay.internal.OpenLetters;
import io.tributary.serde.internal.Codecs;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.streams.internal.TopologyAssembly;
import io.tributary.table.internal.DslJoins;
import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.StepWiring;
import io.tributary.view.internal.Views;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Probes, meters and the endpoint, each if its library is present. */
@AutoConfiguration(
        after = TributaryCommandAutoConfiguration.class,
        beforeName = {
            "org.springframework.boot.health.autoconfigure.application.AvailabilityHealthContributorAutoConfiguration",
            "org.springframework.boot.health.autoconfigure.actuate.endpoint.AvailabilityProbesAutoConfiguration"
        })
@ConditionalOnBean(Settings.class)
public final class TributaryOperationsAutoConfiguration {

    private TributaryOperationsAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    @ConditionalOnBean(StreamsStatus.class)
    static class Probes {

        @Bean
        @ConditionalOnMissingBean(name = "readinessStateHealthIndicator")
        StreamsReadiness readinessStateHealthIndicator(ApplicationAvailability availability, StreamsStatus status) {
            return new StreamsReadiness(availability, status);
        }

        @Bean
        @ConditionalOnEnabledHealthIndicator("tributary")
        StreamsHealth tributaryHealthIndicator(StreamsStatus status, StepWiring steps, Tables tables, Codecs codecs) {
            return new StreamsHealth(status, steps, tables, codecs.memory());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    @ConditionalOnBean(PendingCalls.class)
    static class ForClients {

        @Bean
        ClientMeters tributaryClientMeters(PendingCalls calls) {
            return new ClientMeters(calls);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    @ConditionalOnBean(ResponseStats.class)
    static class ForStreams {

        @Bean
        LetterMeters tributaryLetterMeters(OpenLetters letters) {
            return new LetterMeters(letters);
        }

        @Bean
        StreamsMeters tributaryStreamsMeters(
                StepWiring steps,
                Tables tables,
                Views views,
                DslJoins dslJoins,
                Codecs codecs,
                ResponseStats responses,
                StreamsStatus status) {
            return new StreamsMeters(steps, tables, views, dslJoins, codecs, responses, status);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    @ConditionalOnBean(StreamsStatus.class)
    static class Endpoints {

        @Bean
        Reports tributaryReports(
                StreamsStatus status,
                StepWiring steps,
                Tables tables,
                Views views,
                TopologyAssembly assembly,
                Codecs codecs) {
            return new Reports(status, steps, tables, views, assembly, codecs);
        }

        @Bean
        @ConditionalOnAvailableEndpoint
        TributaryEndpoint tributaryEndpoint(Reports reports) {
            return new TributaryEndpoint(reports::now);
        }

        @Bean
        @ConditionalOnAvailableEndpoint
        RecordsEndpoint tributaryRecordsEndpoint(
                LetterService service, StepWiring steps, Views views, Tables tables, Codecs codecs) {
            return new RecordsEndpoint(
                    new Inquiries(service, steps, views, service.requests().topics(), codecs), tables);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    @ConditionalOnWebApplication
    @ConditionalOnBean(StreamsStatus.class)
    static class Console {
        @Bean
        SourceLag tributarySourceLag(PipelineConfigs pipelines) {
            return new SourceLag(pipelines);
        }

        @Bean
        @ConditionalOnAvailableEndpoint
        ConsoleEndpoint tributaryConsoleEndpoint(
                ConfiguredStreams streams,
                Reports reports,
                StepWiring steps,
                SourceLag lag,
                ErrorProperties errors,
                ObjectProvider<PathMappedEndpoints> paths,
                EndpointAccessResolver access) {
            EndpointId records = EndpointId.of(RecordsEndpoint.ID);
            String readOnly = access.accessFor(records, Access.NONE) != Access.UNRESTRICTED
                    ? "Access is read-only."
                    : errors.replay() ? null : "To replay or discard, set tributary.errors.replay=true.";
            return new ConsoleEndpoint(() -> new ConsoleEndpoint.View(
                    streams.applicationId(),
                    reports.now(),
                    lag.of(steps.nodes()),
                    paths.getObject().getRootPath(records),
                    readOnly));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnBean(StreamsStatus.class)
    static class ReactiveConsole {
        @Bean
        @ConditionalOnAvailableEndpoint(ConsoleEndpoint.class)
        ReactiveCsrfFilter tributaryCsrfFilter(ObjectProvider<PathMappedEndpoints> paths) {
            return new ReactiveCsrfFilter(() -> paths.getObject().getRootPath(EndpointId.of("tributaryconsole")));
        }
    }
}
