package io.tributary.table.internal.loading;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.lifecycle.Activity;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.kafka.internal.ForwardingClients;
import io.tributary.kafka.internal.IdleGlobalConsumer;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.streams.internal.StallWatch;
import io.tributary.streams.internal.StartContext;
import io.tributary.streams.internal.StreamsFeature;
import io.tributary.table.internal.DslJoins;
import io.tributary.table.internal.Table;
import io.tributary.table.internal.Tables;
import io.tributary.table.internal.TestDriverFeed;
import io.tributary.topology.internal.StepWiring;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Adds the tables to the topology, loads them before Streams starts, and follows their topics until it has stopped. */
public final class TableFeature implements StreamsFeature {

    private static final Duration LOOK_AGAIN = Duration.ofMillis(250);
    private static final Duration CLOSE = Duration.ofSeconds(5);

    private final Tables tables;
    private final DslJoins dslJoins;
    private final StepWiring steps;
    private final ConfiguredStreams streams;
    private final StallWatch stalls;
    private final List<TableLoader> loaders = new CopyOnWriteArrayList<>();
    private volatile boolean usesLoader;

    public TableFeature(
            Tables tables, DslJoins dslJoins, StepWiring steps, ConfiguredStreams streams, StallWatch stalls) {
        this.tables = tables;
        this.dslJoins = dslJoins;
        this.steps = steps;
        this.streams = streams;
        this.stalls = stalls;
    }

    /** Kafka registers a topic only once, so one that is a source too can be no {@link GlobalKTable}. */
    @Override
    public void assemble(StreamsBuilder builder) {
        tables.complete();
        for (Table table : tables.all()) {
            String name = "table-feed_" + table.topic();
            TestDriverFeed feed = new TestDriverFeed(table, () -> usesLoader);
            KStream<byte[], Object> source = steps.sharedSource(table.topic(), name);
            if (source == null) {
                table.kafkaView().addTo(builder, feed, streams);
            } else {
                table.kafkaView().requireUnused();
                source.process(feed::processor, Named.as(name));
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

    /** Returns when every table has loaded. An interrupt or the JVM's end cuts it short. */
    @Override
    public void beforeStart(StartContext start) {
        usesLoader = true;
        for (Table table : tables.all()) {
            TableLoader loader = new TableLoader(table, start, streams);
            loaders.add(loader);
            loader.start();
        }
        Thread onExit = new Thread(() -> loaders.forEach(TableLoader::stop));
        Runtime.getRuntime().addShutdownHook(onExit);
        try {
            loaders.forEach(this::awaitLoad);
        } finally {
            removeHook(onExit);
        }
    }

    @Override
    public List<Activity> activities() {
        return loaders.stream()
                .flatMap(loader -> loader.table.progress().activity().stream())
                .toList();
    }

    @Override
    public @Nullable String restartReason(Cluster cluster) {
        Map<String, TopicDescription> now = loaders.isEmpty() ? Map.of() : cluster.describe(names());
        for (TableLoader loader : loaders) {
            TopicDescription topic = now.get(loader.table.topic());
            if (topic != null && !loader.table.progress().isOf(topic.topicId())) {
                return "the table topic '" + topic.name() + "' has been re-created";
            }
            if (topic != null) {
                loader.expect(topic);
                cluster.askForEnds(topic, loader.table.progress()::sawEnd);
            }
        }
        return loaders.stream()
                .map(TableLoader::failure)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    @Override
    public void afterStop() {
        Deadline deadline = Deadline.after(CLOSE);
        loaders.forEach(TableLoader::stop);
        loaders.forEach(loader -> loader.close(deadline));
        loaders.clear();
    }

    /** Each table takes a sub-topology number, so one that came before a step would renumber that step's tasks. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    private void awaitLoad(TableLoader loader) {
        while (!loader.loaded.isDone()) {
            Deadline.after(LOOK_AGAIN).await(loader.loaded);
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptException("Stopped while the tables were loading");
            }
            List<String> stuck = stalls.stuck(activities());
            if (!stuck.isEmpty()) {
                throw new StartupException(
                        stuck.get(0) + " has been stuck on one row for tributary.health.stall-limit.",
                        "The log has the stack. Give its rowKeyMapper or deserializer a timeout.");
            }
        }
        try {
            loader.loaded.join();
        } catch (CompletionException ex) {
            ReflectionUtils.rethrowRuntimeException(requireNonNull(ex.getCause()));
        }
    }

    private Set<String> names() {
        return tables.all().stream().map(Table::topic).collect(Collectors.toSet());
    }

    private static void removeHook(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException exiting) {
            /* It has run already. */
        }
    }
}
