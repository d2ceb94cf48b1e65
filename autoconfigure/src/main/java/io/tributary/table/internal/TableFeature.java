package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.serde.internal.TableKeys;
import io.tributary.topology.internal.config.ConfiguredStreams;
import io.tributary.topology.internal.streams.StartContext;
import io.tributary.topology.internal.streams.StreamsFeature;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.streams.StreamsBuilder;
import org.jspecify.annotations.Nullable;

/** Adds the tables to the topology, and follows their topics while Streams runs. */
public record TableFeature(Tables tables, DslJoins dslJoins, ConfiguredStreams streams) implements StreamsFeature {

    @Override
    public void assemble(StreamsBuilder builder) {
        tables.complete();
        tables.all().forEach(table -> table.addTo(builder, streams));
    }

    @Override
    public List<TopicUse> topics() {
        return Stream.concat(tables.all().stream().map(Table::use), dslJoins.topics().stream())
                .toList();
    }

    @Override
    public void beforeStart(StartContext start) {
        for (Table table : tables.all()) {
            TopicDescription topic = start.topic(table.topic());
            start.state().expectTable(topic.name(), topic.topicId());
            TableKeys keys = table.keys();
            if (keys != null) {
                start.state().expectTableKeys(topic.name(), keys.meaning());
            }
            table.progress().restoring(start.cluster(), topic);
        }
    }

    @Override
    public @Nullable String restartReason(Cluster cluster) {
        return cluster.describe(tables.all().stream().map(Table::topic).toList()).values().stream()
                .filter(topic ->
                        !requireNonNull(tables.find(topic.name())).progress().isOf(topic.topicId()))
                .map(topic -> "the table topic '" + topic.name() + "' has been re-created")
                .findFirst()
                .orElse(null);
    }

    /** Each table takes a sub-topology number, so one that came before a step would renumber that step's tasks. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}
