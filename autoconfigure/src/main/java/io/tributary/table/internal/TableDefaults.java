package io.tributary.table.internal;

import io.tributary.topology.internal.config.StreamsDefaults;
import io.tributary.topology.internal.config.StreamsDefaultsCustomizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.StreamsConfig;

/** Has the global consumer read only committed rows, and show the tables what it fetches. */
public record TableDefaults(Tables tables) implements StreamsDefaultsCustomizer {

    private static final String GLOBAL = StreamsConfig.GLOBAL_CONSUMER_PREFIX;

    @Override
    public void customize(StreamsDefaults defaults) {
        defaults.suggest(GLOBAL, ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        List<Object> interceptors = new ArrayList<>();
        Stream.of(GLOBAL, StreamsConfig.CONSUMER_PREFIX, "")
                .map(prefix -> defaults.properties().get(prefix + ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG))
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(users ->
                        interceptors.addAll((List<?>) ConfigDef.parseType("interceptors", users, ConfigDef.Type.LIST)));
        interceptors.add(TableFetchInterceptor.class.getName());
        defaults.properties().put(GLOBAL + ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG, interceptors);
        defaults.properties().put(GLOBAL + TableFetchInterceptor.TABLES, tables);
    }
}
