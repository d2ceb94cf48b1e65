package io.tributary.plan.internal;

import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.TopicSettings;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which steps take deletes. Where no kind is declared, that follows from the tables, so it comes after the rest of the plan. */
public final class DeleteFlow {
    private static final Logger log = LoggerFactory.getLogger(DeleteFlow.class);

    private final StepGraph graph;
    private final Flows flows;
    private final Set<String> tables;
    private final Set<String> compacted;
    private final Set<String> looping = new HashSet<>();
    private final Set<String> taking = new HashSet<>();

    public DeleteFlow(Collection<PlannedStep> steps, Set<String> tables, Flows flows) {
        this.flows = flows;
        this.graph = new StepGraph(steps);
        this.tables = tables;
        this.compacted = steps.stream()
                .flatMap(step -> step.step().topics().stream())
                .filter(use -> use.role() == TopicUse.Role.TABLE_OUTPUT)
                .map(TopicUse::topic)
                .collect(Collectors.toSet());
        steps.forEach(this::reportLoop);
        for (boolean grew = true; grew; ) {
            grew = taking.addAll(
                    steps.stream().filter(this::mustTake).map(PlannedStep::name).toList());
        }
        steps.forEach(this::warnOfLostDeletes);
        steps.stream().filter(step -> flows.of(step).takesDeletes()).forEach(step -> taking.add(step.name()));
    }

    public boolean takesDeletes(PlannedStep step) {
        return taking.contains(step.name());
    }

    /** Whether its results end in a table or an aggregate, even if no delete gets there. */
    public boolean leadsToRows(PlannedStep step) {
        return graph.from(step).stream()
                .anyMatch(one -> takesDeletes(one) || one.step().resultTopics().anyMatch(tables::contains));
    }

    private boolean mustTake(PlannedStep step) {
        return switch (ruleOf(step)) {
            case ALWAYS -> true;
            case IF_WANTED -> isWanted(step);
            case IF_FED, IF_FED_BY_TABLE -> followsTable(step);
            case CANNOT, NEVER -> false;
        };
    }

    private boolean isWanted(PlannedStep step) {
        return step.step().resultTopics().anyMatch(tables::contains)
                || graph.after(step).anyMatch(this::takesDeletes);
    }

    private boolean followsTable(PlannedStep step) {
        return step.spec().sources().stream().anyMatch(from -> tables.contains(from) || compacted.contains(from))
                || graph.before(step)
                        .anyMatch(earlier -> takesDeletes(earlier)
                                || (ruleOf(earlier) == DeleteRule.IF_WANTED && followsTable(earlier)));
    }

    private void warnOfLostDeletes(PlannedStep step) {
        Flow flow = flows.of(step);
        if (flow.kind() == null
                && Flows.reshapes(step)
                && step.step().deletes() != DeleteRule.NEVER
                && isWanted(step)
                && followsTable(step)) {
            log.warn(
                    "{} splits or re-keys the rows of a table, and leads to a table or an aggregate. When a row changes or is deleted, its earlier results stay there. Set kind: rows on its source to have them removed, or onDelete = DROP if that is meant.",
                    step.spec());
        }
        if (step.spec().beans().isEmpty()
                && step.previous() == null
                && flows.declared(step.sourceTopic()) == null
                && graph.before(step).anyMatch(writer -> flows.of(writer).takesDeletes() && !takesDeletes(writer))) {
            log.warn(
                    "Hand-written DSL reads '{}', to which a step on rows writes deletes as null values. Set the topic's kind to rows if the DSL expects those, or to events if not.",
                    step.sourceTopic());
        }
        if (flow.isRows() && step.step().deletes() == DeleteRule.IF_FED_BY_TABLE && !takesDeletes(step)) {
            log.warn(
                    "{} takes rows, but is not told when one is deleted. Declare its value as @Nullable or set onDelete = PASS, and it is called with a null value. Set onDelete = DROP if it needs no deletes.",
                    step.spec());
        }
    }

    /** No code is called for a delete, so nothing could take one out of a loop again. */
    private DeleteRule ruleOf(PlannedStep step) {
        DeleteRule rule = step.step().deletes();
        Flow flow = flows.of(step);
        boolean cannot = flow.kind() == TopicSettings.Kind.EVENTS
                || (rule == DeleteRule.IF_FED_BY_TABLE && flow.hasClaims())
                || (rule == DeleteRule.IF_WANTED && looping.contains(step.name()));
        return Flows.reshapes(step) || (cannot && rule != DeleteRule.ALWAYS) ? DeleteRule.CANNOT : rule;
    }

    private void reportLoop(PlannedStep step) {
        List<PlannedStep> loop = graph.loopFrom(step);
        if (loop.isEmpty()) {
            return;
        }
        String way = loop.stream().map(PlannedStep::name).collect(Collectors.joining(" to ")) + " to " + step.name();
        if (loop.stream()
                .allMatch(one ->
                        one.step().deletes() == DeleteRule.ALWAYS && one.step().newKeys() == null)) {
            throw step.spec()
                    .invalid(
                            "passes deletes around a loop, in which they would circle for ever: " + way + ".",
                            "Set onDelete = DROP on one of these steps.");
        }
        if (looping.addAll(loop.stream().map(PlannedStep::name).toList())
                && loop.stream().noneMatch(one -> one.step().ownsSource())) {
            log.warn(
                    "These steps form a loop through their topics: {}. A record circles until one of them filters it, and deletes are not passed around.",
                    way);
        }
    }
}
