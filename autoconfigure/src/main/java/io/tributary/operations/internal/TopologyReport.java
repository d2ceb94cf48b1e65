package io.tributary.operations.internal;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.join.internal.JoinStep;
import io.tributary.plan.internal.StepDeclaration;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.Incidents;
import io.tributary.runtime.internal.StepStats;
import io.tributary.serde.internal.Codecs;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.table.internal.Rows;
import io.tributary.table.internal.Table;
import io.tributary.topology.internal.StepNode;
import io.tributary.view.internal.Views;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** What the endpoint shows and the console draws: names, types and counts, and never a setting of the connection. Of records, it has only the keys of held groups, and why they are held. */
public record TopologyReport(
        String condition,
        @Nullable String stuck,
        List<StepView> steps,
        List<TableView> tables,
        List<TopicView> topics,
        String diagram) {

    public static TopologyReport of(
            StreamsStatus status,
            List<StepNode> nodes,
            Collection<Table> tables,
            Views views,
            List<TopicUse> uses,
            Codecs codecs) {
        Map<String, Integer> restoring = status.restoring();
        return new TopologyReport(
                Text.dashed(status.condition().name()),
                status.stall(),
                nodes.stream().map(node -> StepView.of(node, restoring, views)).toList(),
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

    /**
     * One step on this instance.
     *
     * @param takes {@code rows}, {@code events}, or null if neither is declared
     * @param tableByKey the table, if the step looks rows up by their own keys
     * @param outputs every topic that its results can go to
     * @param restored the percentage of its least restored store, or null
     * @param view null unless it has {@code follow}
     */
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
            boolean passesDeletes,
            @Nullable String takes,
            List<String> tables,
            @Nullable String tableByKey,
            List<String> outputs,
            long outageMillis,
            @Nullable Integer restored,
            Views.@Nullable Figures view,
            List<String> sources,
            StepStats.HeldUp heldGroups,
            long timers,
            @Nullable Long failedMillisAgo,
            boolean hasGivenUp,
            Map<String, String> settings) {

        static StepView of(StepNode node, Map<String, Integer> restoring, Views views) {
            StepDeclaration step = node.planned().step();
            StepSpec spec = node.spec();
            StepStats stats = node.stats();
            Incidents.Failure failure = stats.incidents().lastFailure();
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
                    stats.held().sum(),
                    node.followers().takeDeletes(),
                    Optional.ofNullable(node.flow().kind())
                            .map(kind -> Text.dashed(kind.name()))
                            .orElse(null),
                    step.tables().stream().map(TopicUse::topic).toList(),
                    step instanceof JoinStep join && join.isByTableKey()
                            ? join.table().topic()
                            : null,
                    step.resultTopics().toList(),
                    stats.outage().toMillis(),
                    node.state().byTopic().values().stream()
                            .map(state -> restoring.get(node.state().nameOf(state)))
                            .filter(Objects::nonNull)
                            .min(Comparator.naturalOrder())
                            .orElse(null),
                    views.figuresOf(spec.name()),
                    spec.sources(),
                    stats.heldGroups(),
                    stats.timers().sum(),
                    failure == null ? null : System.currentTimeMillis() - failure.time(),
                    stats.incidents().hasGivenUp(),
                    settingsOf(spec));
        }

        /** Those that are set, and how long it sits out an outage wherever that is set. */
        private static Map<String, String> settingsOf(StepSpec spec) {
            Map<String, String> settings =
                    new TreeMap<>(Map.of("max-outage", spec.calls().maxOutage().toString()));
            for (RecordComponent setting : spec.settings().getClass().getRecordComponents()) {
                ReflectionUtils.makeAccessible(setting.getAccessor());
                String value = String.valueOf(ReflectionUtils.invokeMethod(setting.getAccessor(), spec.settings()));
                if (!Set.of("null", "", "[]", "false", "0").contains(value)) {
                    settings.put(Text.dashed(setting.getName()), value);
                }
            }
            return settings;
        }
    }

    /** One table. */
    public record TableView(
            String topic,
            String store,
            List<String> rowTypes,
            boolean loaded,
            int percent,
            long rows,
            long lookups,
            long cacheMisses,
            long unreadable,
            boolean isEstimate) {

        static TableView of(Table table) {
            return new TableView(
                    table.topic(),
                    Text.dashed(table.settings().store().name()),
                    table.rowTypes(),
                    table.isLoaded(),
                    table.progress().percent(),
                    table.countedRows(),
                    table.sum(Rows::lookups),
                    table.sum(Rows::loads),
                    table.sum(Rows::unreadable),
                    table.rowCount() > Table.MOST_COUNTED);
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
