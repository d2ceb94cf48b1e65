package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Cluster;
import io.tributary.internal.Mistake;
import io.tributary.internal.Settings;
import io.tributary.internal.TopicSettings;
import io.tributary.internal.TopicUse;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codecs;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.topology.internal.Launch;
import io.tributary.topology.internal.StepStats;
import io.tributary.topology.internal.StreamsDefaults;
import io.tributary.topology.internal.StreamsFeature;
import io.tributary.topology.internal.StreamsRuntime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;

/** The application's tables. They join the topology last, since each takes a task number. */
public final class Tables implements GlobalTables, StreamsFeature {

    private static final String GLOBAL = StreamsConfig.GLOBAL_CONSUMER_PREFIX;

    private final Settings settings;
    private final Codecs codecs;
    private final StreamsRuntime runtime;
    private final DslJoins dslJoins;
    private final Map<String, Table> tables = new ConcurrentSkipListMap<>();

    private volatile boolean assembled;

    public Tables(Settings settings, Codecs codecs, StreamsRuntime runtime) {
        this.settings = settings;
        this.codecs = codecs;
        this.runtime = runtime;
        this.dslJoins = new DslJoins(runtime);
    }

    @Override
    public <K, V> GlobalTable<K, V> table(
            String topic, ParameterizedTypeReference<K> keyType, ParameterizedTypeReference<V> valueType) {
        Rows rows = rows(
                new TopicUse(topic, TopicUse.Role.TABLE, "A user of GlobalTables"),
                Types.of(keyType),
                Types.of(valueType));
        return new TypedTable<>(rows, codecs.keys(topic, Types.of(keyType)), runtime, dslJoins);
    }

    /** Declares the table if need be. The key type is null for a user who looks up raw keys. */
    public Rows rows(TopicUse use, @Nullable ResolvableType keyType, ResolvableType rowType) {
        if (assembled && !tables.containsKey(use.topic())) {
            throw new Mistake(
                    "The table '" + use.topic() + "' was asked for after startup, and nothing had declared it.",
                    "Ask GlobalTables for it in a constructor or a @Bean method. Or, of the tables there are: "
                            + Mistake.oneOf(tables.keySet()));
        }
        Table table = tables.computeIfAbsent(
                use.topic(),
                topic -> new Table(use, TopicSettings.of(settings, topic).table()));
        if (keyType != null) {
            table.expectKeys(keyType, use.user());
        }
        return table.view(rowType, codecs.values(use.topic(), rowType));
    }

    /** The counts of the joins in hand-written DSL, by a generated name. */
    public Map<String, StepStats> dslJoinStats() {
        return dslJoins.stats();
    }

    public Collection<Table> all() {
        return tables.values();
    }

    @Override
    public void configure(StreamsDefaults defaults) {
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
        defaults.properties().put(GLOBAL + TableFetchInterceptor.TABLES, this);
    }

    @Override
    public void assemble(StreamsBuilder builder) {
        assembled = true;
        tables.values().forEach(table -> table.addTo(builder, runtime));
    }

    @Override
    public List<TopicUse> topics() {
        return Stream.concat(tables.values().stream().map(Table::use), dslJoins.topics().stream())
                .toList();
    }

    @Override
    public void beforeStart(Launch launch) {
        for (Table table : tables.values()) {
            TopicDescription topic = launch.topic(table.topic());

            launch.state().expectTable(topic.name(), topic.topicId());
            table.progress()
                    .restoring(
                            topic.topicId(),
                            launch.cluster().offsets(topic, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED),
                            launch.cluster().offsets(topic, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED));
        }
    }

    @Override
    public @Nullable String restartReason(Cluster cluster) {
        return cluster.describe(tables.keySet()).values().stream()
                .filter(topic -> !requireNonNull(find(topic.name())).progress().isOf(topic.topicId()))
                .map(topic -> "the table topic '" + topic.name() + "' has been re-created")
                .findFirst()
                .orElse(null);
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Nullable
    Table find(String topic) {
        return tables.get(topic);
    }
}
