package io.tributary.operations.internal.console;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.join.internal.JoinStep;
import io.tributary.plan.internal.StepDeclaration;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.StepStats;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.table.internal.Rows;
import io.tributary.table.internal.Table;
import io.tributary.topology.internal.StepNode;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the console draws.
 *
 * @param recordsPath the path of the endpoint for records, beside the console's own; null if that cannot be reached
 * @param readOnly why letters cannot be closed, or null
 */
public record ConsoleState(
        String application,
        String condition,
        @Nullable String stuck,
        List<StepState> steps,
        List<TableState> tables,
        Map<String, Long> lag,
        @Nullable String recordsPath,
        @Nullable String readOnly) {

    public static ConsoleState of(
            String application,
            StreamsStatus status,
            List<StepNode> nodes,
            Collection<Table> tables,
            SourceLag lag,
            @Nullable String recordsPath,
            @Nullable String readOnly) {
        Map<String, Integer> restoring = status.restoring();
        return new ConsoleState(
                application,
                Text.dashed(status.condition().name()),
                status.stall(),
                nodes.stream().map(node -> StepState.of(node, restoring)).toList(),
                tables.stream()
                        .map(table -> new TableState(
                                table.topic(),
                                table.isLoaded(),
                                table.progress().percent(),
                                table.rowCount(),
                                table.sum(Rows::lookups)))
                        .toList(),
                lag.of(nodes),
                recordsPath,
                readOnly);
    }

    /**
     * One step on this instance.
     * @param tableByKey the table, if the step looks rows up by their own keys
     * @param restored the percentage of its least restored store, or null
     */
    public record StepState(
            String name,
            String kind,
            String pipeline,
            @Nullable String from,
            @Nullable String after,
            List<String> tables,
            @Nullable String tableByKey,
            List<String> to,
            long records,
            long held,
            long deadLetters,
            long outageMillis,
            @Nullable Integer restored) {
        static StepState of(StepNode node, Map<String, Integer> restoring) {
            StepSpec spec = node.spec();
            StepDeclaration step = node.planned().step();
            StepStats stats = node.stats();
            return new StepState(
                    spec.name(),
                    spec.label(),
                    node.planned().pipeline(),
                    spec.from(),
                    spec.after(),
                    step.tables().stream().map(TopicUse::topic).toList(),
                    step instanceof JoinStep join && join.isByTableKey()
                            ? join.table().topic()
                            : null,
                    step.resultTopics().toList(),
                    stats.events().get(StepStats.Event.IN),
                    stats.waiting().sum(),
                    stats.deadLetters().byName().values().stream()
                            .mapToLong(count -> count)
                            .sum(),
                    stats.outage().toMillis(),
                    restoring.entrySet().stream()
                            .filter(store -> store.getKey().startsWith(spec.id() + "."))
                            .map(Map.Entry::getValue)
                            .min(Comparator.naturalOrder())
                            .orElse(null));
        }
    }

    /** One table on this instance. */
    public record TableState(String topic, boolean loaded, int percent, long rows, long lookups) {}
}
