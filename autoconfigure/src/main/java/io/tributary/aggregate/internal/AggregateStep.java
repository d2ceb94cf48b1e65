package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.aggregate.TableAggregate;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.DeleteRule;
import io.tributary.plan.internal.Output;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.StepKind;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepNode;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A declared {@link TableAggregate}. It does what {@code KTable.groupBy().aggregate()} does, but on bytes: groups are compared by their
 * serialized keys, and an update travels as one record, so there is no moment at which half of it could show.
 */
public final class AggregateStep implements AggregatingStep {

    private static final State ROWS = new State("rows", State.Medium.CACHED_DISK, State.Content.ALL_ROWS);
    private static final State CHANGES = new State("changes", State.Medium.REPARTITION, State.Content.BY_KEY);

    private final Aggregator aggregator;

    private AggregateStep(StepBean bean) {
        aggregator = Aggregator.of(bean);
        AggregateSettings set = aggregator.settings();
        if (Stream.of(set.window(), set.last(), set.at(), set.zone(), set.keep())
                .anyMatch(Objects::nonNull)) {
            throw bean.invalid(
                    "totals rows, which have no time, but has window, last, at, zone or keep.",
                    "Remove that setting, or use @EventAggregate.");
        }
    }

    public static StepKind<Step> kind() {
        return new StepKind<>(
                "Aggregate",
                "aggregates",
                TableAggregate.class,
                Aggregator.ALTERNATIVES,
                List.of(ROWS, CHANGES, Aggregator.TOTALS, Aggregator.DUE, Aggregator.VALUES),
                AggregateStep::new);
    }

    @Override
    public Aggregator aggregator() {
        return aggregator;
    }

    @Override
    public void wire(StepNode rows) {
        LoggedStore rowStore = rows.state().store(ROWS);
        Aggregator.Stores stores = aggregator.stores(rows, null);
        Function<StepTask, Grouping> grouping = aggregator.grouping(rows, stores);
        RowReader reader = new RowReader(rows.planned(), rowStore, rows.codecs());
        StepNode beyond = rows.processAndRepartition(
                CHANGES,
                (task, changes) -> new RowsLogic(task, reader, grouping.apply(task), rowStore, changes),
                rowStore);
        Function<StepTask, Totals> totals = aggregator.totals(beyond, stores, reader, Cells.OF_ROWS);
        beyond.process(
                task -> {
                    Totals own = totals.apply(task);
                    return new HeldGroups(task, own.store, record -> apply(record, own));
                },
                stores.all());
    }

    private static Outcome apply(StepRecord record, Totals totals) {
        byte[] group = requireNonNull(record.source().key());
        RowChange change = RowChange.fromBytes(requireNonNull(record.source().value()));
        Total before = totals.find(group);
        if (change.removed() == null && change.added() == null) {
            return totals.giveAgain(record, group, before, requireNonNull(change.source()));
        }
        // At-least-once can repeat a removal for a group that has already gone.
        List<CountedRow> removed = change.removed() == null || before.isEmpty() ? List.of() : List.of(change.removed());
        return totals.change(record, group, before, removed, change.added(), change.source(), () -> Total.NO_TIMING);
    }

    @Override
    public List<Output> outputs() {
        return aggregator.outputs(TopicUse.Role.TABLE_OUTPUT);
    }

    @Override
    public boolean needsKeysTogether() {
        return true;
    }

    @Override
    public boolean needsRows() {
        return true;
    }

    @Override
    public DeleteRule deletes() {
        return DeleteRule.ALWAYS;
    }
}
