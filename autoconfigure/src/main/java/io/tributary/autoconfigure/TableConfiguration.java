package io.tributary.autoconfigure;

import io.tributary.deadletter.internal.DeadLetterFactory;
import io.tributary.internal.settings.Settings;
import io.tributary.serde.internal.Codecs;
import io.tributary.table.GlobalTables;
import io.tributary.table.internal.DefaultGlobalTables;
import io.tributary.table.internal.DslJoins;
import io.tributary.table.internal.TableDefaults;
import io.tributary.table.internal.TableFeature;
import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.config.ConfiguredStreams;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Global tables. */
@Configuration(proxyBeanMethods = false)
class TableConfiguration {

    @Bean
    Tables tributaryTables(Settings settings, Codecs codecs) {
        return new Tables(settings, codecs);
    }

    @Bean
    DslJoins tributaryDslJoins(ObjectProvider<DeadLetterFactory> deadLetters) {
        return new DslJoins(deadLetters::getObject);
    }

    @Bean
    GlobalTables globalTables(Tables tables, Codecs codecs, DslJoins joins) {
        return new DefaultGlobalTables(tables, codecs, joins);
    }

    @Bean
    TableDefaults tributaryTableDefaults(Tables tables) {
        return new TableDefaults(tables);
    }

    @Bean
    TableFeature tributaryTableFeature(Tables tables, DslJoins joins, ConfiguredStreams streams) {
        return new TableFeature(tables, joins, streams);
    }
}
