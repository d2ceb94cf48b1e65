package io.tributary.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.tributary.deadletter.internal.DeadLetterFactory;
import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.failure.OutageClassifier;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TributaryProperties;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.StreamsDefaultsCustomizer;
import io.tributary.serde.internal.Codecs;
import io.tributary.streams.internal.StallWatch;
import io.tributary.table.GlobalTables;
import io.tributary.table.internal.DefaultGlobalTables;
import io.tributary.table.internal.DslJoins;
import io.tributary.table.internal.Tables;
import io.tributary.table.internal.cache.CacheBudget;
import io.tributary.table.internal.index.CodeDigest;
import io.tributary.table.internal.loading.TableFeature;
import io.tributary.topology.internal.StepWiring;
import io.tributary.view.internal.Views;
import java.time.Duration;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;

/** Global tables. */
@Configuration(proxyBeanMethods = false)
class TableConfiguration {

    @Bean
    Tables tributaryTables(
            Settings settings,
            Codecs codecs,
            ObjectProvider<OutageClassifier> classifier,
            TributaryProperties properties,
            ConfigurableApplicationContext context) {
        return new Tables(
                settings,
                codecs,
                failure -> classifier.getIfAvailable(OutageClassifier::defaults).isOutage(failure),
                new CacheBudget((long) (Runtime.getRuntime().maxMemory() * properties.rowCacheShare())),
                new CodeDigest(context.getEnvironment(), context.getClassLoader()));
    }

    @Bean
    DslJoins tributaryDslJoins(ObjectProvider<DeadLetterFactory> deadLetters) {
        return new DslJoins(deadLetters::getObject);
    }

    @Bean
    @Fallback
    GlobalTables globalTables(Tables tables, Codecs codecs, DslJoins joins, ErrorProperties errors) {
        return new DefaultGlobalTables(tables, codecs, joins, requireNonNullElse(errors.maxOutage(), Duration.ZERO));
    }

    @Bean
    StreamsDefaultsCustomizer tributaryTableDefaults() {
        return defaults -> defaults.suggest(
                StreamsConfig.GLOBAL_CONSUMER_PREFIX, ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    }

    @Bean
    TableFeature tributaryTableFeature(
            Tables tables, DslJoins joins, StepWiring steps, ConfiguredStreams streams, StallWatch stalls) {
        return new TableFeature(tables, joins, steps, streams, stalls);
    }

    @Bean
    Views tributaryViews(Tables tables, ConfigurableListableBeanFactory beans) {
        return new Views(tables, beans);
    }
}
