package io.tributary.operations.internal;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.StepStats;
import io.tributary.serde.internal.Codecs;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.table.internal.Rows;
import io.tributary.table.internal.Table;
import io.tributary.topology.internal.StepNode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the endpoint shows: names, types and counts, and never a record or a setting of the connection. */
public record TopologyReport(
        String condition, List<StepView> steps, List<TableView> tables, List<TopicView> topics, String diagram) {

    static TopologyReport of(
            StreamsStatus status, List<StepNode> nodes, Collection<Table> tables, List<TopicUse> uses, Codecs codecs) {
        return new TopologyReport(
                Text.dashed(status.condition().name()),
                nodes.stream().map(StepView::of).toList(),
                tables.stream().map(TableView::of).toList(),
                uses.stream()
                        .map(use -> new TopicView(
                                use.topic(),
                                Text.dashed(use.role().name()),
                                use.user(),
                                SerdeView.of(use.topic(), codecs),
                                codecs.warnings(use.topic()).counts().byName()))
                        .distinct()
                        .toList(),
                new Diagram(nodes, tables).toString());
    }

    /** One step. */
    public record StepView(
            String name,
            String kind,
            String pipeline,
            @Nullable String from,
            @Nullable String after,
            @Nullable String to,
            @Nullable String keyType,
            String valueType,
            @Nullable String resultType,
            Map<String, Long> records,
            Map<String, Long> drops,
            Map<String, Long> deadLetters,
            long waiting,
            boolean passesDeletes) {

        static StepView of(StepNode node) {
            StepSpec spec = node.spec();
            StepStats stats = node.stats();
            return new StepView(
                    spec.name(),
                    spec.label(),
                    node.planned().pipeline(),
                    spec.from(),
                    spec.after(),
                    spec.to(),
                    Objects.toString(node.planned().keyType(), null),
                    spec.valueType().toString(),
                    Objects.toString(node.planned().resultType(), null),
                    stats.events().byName(),
                    stats.drops().byName(),
                    stats.deadLetters().byName(),
                    stats.waiting().sum(),
                    node.followers().takeDeletes());
        }
    }

    /** One table. */
    public record TableView(
            String topic,
            String store,
            List<String> rowTypes,
            boolean loaded,
            long rows,
            long lookups,
            long cacheMisses,
            long unreadable) {

        static TableView of(Table table) {
            return new TableView(
                    table.topic(),
                    Text.dashed(table.settings().store().name()),
                    table.rowTypes(),
                    table.isLoaded(),
                    table.rowCount(),
                    table.sum(Rows::lookups),
                    table.sum(Rows::loads),
                    table.sum(Rows::unreadable));
        }
    }

    /** One use of a topic. */
    public record TopicView(
            String name, String role, String usedBy, List<SerdeView> serdes, Map<String, Long> warnings) {}

    /**
     * The serde for a topic's keys, values or responses as one type.
     *
     * @param serde {@code kafka}, a format, or the name of a bean or class
     */
    public record SerdeView(String part, String type, String serde) {

        static List<SerdeView> of(String topic, Codecs codecs) {
            return codecs.descriptions().entrySet().stream()
                    .filter(entry -> entry.getKey().topic().equals(topic))
                    .map(entry ->
                            new SerdeView(entry.getKey().part(), entry.getKey().type(), entry.getValue()))
                    .toList();
        }
    }
}
