package io.tributary.table.internal.loading;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.kafka.internal.ForwardingClients;
import io.tributary.kafka.internal.IdleGlobalConsumer;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.streams.internal.StartContext;
import io.tributary.streams.internal.StreamsFeature;
import io.tributary.table.internal.DslJoins;
import io.tributary.table.internal.Table;
import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.StepWiring;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** Loads the tables before Streams starts, and follows their topics until it has stopped. */
public final class TableFeature implements StreamsFeature {

    private final Tables tables;
    private final DslJoins dslJoins;
    private final StepWiring steps;
    private final ConfiguredStreams streams;
    private volatile boolean usesLoader;
    private volatile @Nullable TableLoader loader;

    public TableFeature(Tables tables, DslJoins dslJoins, StepWiring steps, ConfiguredStreams streams) {
        this.tables = tables;
        this.dslJoins = dslJoins;
        this.steps = steps;
        this.streams = streams;
    }

    /** The topology has a stand-in for each table, so that it is complete in a test driver. Kafka registers a topic only once. */
    @Override
    public void assemble(StreamsBuilder builder) {
        tables.complete();
        for (Table table : tables.all()) {
            String name = "table-feed_" + table.topic();
            KStream<byte[], Object> source = steps.sharedSource(table.topic(), name);
            if (source != null) {
                source.process(() -> new TestDriverFeed<>(table, () -> usesLoader), Named.as(name));
            } else {
                builder.addGlobalStore(
                        Stores.keyValueStoreBuilder(
                                Stores.inMemoryKeyValueStore(name), Serdes.ByteArray(), Serdes.ByteArray()),
                        table.topic(),
                        streams.consumed(name, Serdes.ByteArray(), Serdes.ByteArray()),
                        () -> new TestDriverFeed<>(table, () -> usesLoader));
            }
        }
    }

    @Override
    public List<TopicUse> topics() {
        return Stream.concat(tables.all().stream().map(Table::use), dslJoins.topics().stream())
                .toList();
    }

    @Override
    public KafkaClientSupplier decorate(KafkaClientSupplier clients) {
        return new ForwardingClients(clients) {
            @Override
            public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config) {
                return new IdleGlobalConsumer(super.getGlobalConsumer(config), names()).proxy();
            }
        };
    }

    @Override
    public void beforeStart(StartContext start) {
        usesLoader = true;
        if (!tables.all().isEmpty()) {
            TableLoader started = new TableLoader(streams);
            loader = started;
            tables.all().forEach(table -> started.open(table, start, streams));
            started.load();
        }
    }

    @Override
    public @Nullable String restartReason(Cluster cluster) {
        TableLoader running = loader;
        if (running == null) {
            return null;
        }
        Map<String, TopicDescription> now = cluster.describe(names());
        for (Table table : tables.all()) {
            TopicDescription topic = now.get(table.topic());
            if (topic != null && !table.progress().isOf(topic.topicId())) {
                return "the table topic '" + topic.name() + "' has been re-created";
            }
        }
        now.values().forEach(running::expect);
        return running.failure();
    }

    @Override
    public void afterStop() {
        TableLoader running = loader;
        loader = null;
        if (running != null) {
            running.close();
        }
    }

    /** Each stand-in takes a sub-topology number, so one that came before a step would renumber that step's tasks. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    private Set<String> names() {
        return tables.all().stream().map(Table::topic).collect(Collectors.toSet());
    }
}
