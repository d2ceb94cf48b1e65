package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNullElse;

import io.tributary.aggregate.Emit;
import io.tributary.aggregate.FinishingAggregator;
import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.DeleteRule;
import io.tributary.plan.internal.NewKeys;
import io.tributary.plan.internal.Output;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.StepKind;
import io.tributary.plan.internal.StepSpec;
import io.tributary.plan.internal.path.KeySelector;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepNode;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * A declared aggregate. It does what {@code KTable.groupBy().aggregate()} does, but on bytes: groups are compared by
 * their serialized keys, and an update travels as one record, so there is no moment at which half of it could show.
 *
 * @param resultType null if the aggregate itself is published
 */
public record AggregateStep(
        StepSpec spec,
        AggregateSettings settings,
        NewKeys newKeys,
        KeySelector selector,
        ResolvableType aggregateType,
        @Nullable ResolvableType resultType)
        implements Step {

    private static final State ROWS = new State("rows", State.Medium.CACHED_DISK, State.Content.ALL_ROWS);
    private static final State CHANGES = new State("changes", State.Medium.REPARTITION, State.Content.BY_KEY);
    private static final State TOTALS = new State("totals", State.Medium.CACHED_DISK, State.Content.BY_KEY);
    private static final State DUE = new State("due", State.Medium.MEMORY, State.Content.BY_KEY);

    public static StepKind<Step> kind() {
        return new StepKind<>(
                "Aggregate",
                "aggregates",
                TableAggregate.class,
                List.of(Set.of("from", "after"), Set.of("group-by", "group-mapper")),
                List.of(ROWS, CHANGES, TOTALS, DUE),
                AggregateStep::declare);
    }

    private static AggregateStep declare(StepBean bean) {
        ResolvableType[] types =
                bean.as(FinishingAggregator.class, TableAggregator.class).getGenerics();
        AggregateSettings settings = bean.settings(AggregateSettings.class);

        KeySelector selector = KeySelector.of(
                bean,
                new KeySelector.Attribute("groupBy", settings.groupBy()),
                new KeySelector.Attribute("groupMapper", settings.groupMapper()),
                null,
                types[1],
                types[0]);
        if (selector == null) {
            throw bean.invalid(
                    "has neither groupBy nor groupMapper.",
                    "Set groupBy to a property of the row, or groupMapper to the name of a KeyValueMapper bean.");
        }
        if (settings.interval() != null && settings.emit() != Emit.LATEST) {
            throw bean.invalid(
                    "has an interval, which only emit = LATEST uses.", "Set emit to LATEST, or remove the interval.");
        }
        StepSpec spec = bean.spec(settings, selector.recordKeyType(), types[1], types[types.length - 1]);
        NewKeys groups =
                new NewKeys(selector.type(), requireNonNullElse(spec.to(), bean.unwrittenTopic(settings)), true);
        return new AggregateStep(spec, settings, groups, selector, types[2], types.length > 3 ? types[3] : null);
    }

    @Override
    public void wire(StepNode rows) {
        Codecs codecs = rows.codecs();
        LoggedStore rowStore = rows.store(ROWS);
        LoggedStore totalStore = rows.store(TOTALS);
        // The store of due groups exists in every mode, so that none is forgotten when the mode changes.
        LoggedStore dueStore = rows.store(DUE);
        String to = newKeys.topic();
        Codec groups = codecs.keys(to, selector.type());
        RowReader storedRows = new RowReader(rows.planned(), rowStore, codecs);
        StepNode totals = rows.processAndRepartition(
                CHANGES,
                (task, changes) -> new RowsLogic(
                        task,
                        storedRows,
                        selector.factory().create(task::bean, codecs),
                        groups,
                        rowStore,
                        changes,
                        List.of(totalStore, dueStore)),
                rowStore);

        Aggregation aggregation = resultType == null
                ? Aggregation.publishing(storedRows, codecs.state().published(spec.toString(), to, aggregateType))
                : Aggregation.finishing(
                        storedRows,
                        codecs.state().stored(spec.toString(), totalStore.changelog(), aggregateType),
                        codecs.values(to, resultType));

        Sink output = spec.to() == null ? null : totals.sink(Output.RESULTS);
        totals.process(
                task -> new TotalsLogic(task, this, aggregation, totalStore, dueStore, output), totalStore, dueStore);
    }

    @Override
    public List<Output> outputs() {
        return spec.to() == null
                ? List.of()
                : List.of(spec.output(Output.RESULTS, newKeys.topic(), TopicUse.Role.TABLE_OUTPUT));
    }

    @Override
    public boolean needsKeysTogether() {
        return true;
    }

    /** Its totals side holds no records. */
    @Override
    public boolean sleepsBeforeRetries() {
        return true;
    }

    @Override
    public boolean canRunAgain() {
        return false;
    }

    @Override
    public boolean needsRows() {
        return true;
    }

    @Override
    public DeleteRule deletes() {
        return DeleteRule.ALWAYS;
    }

    @Override
    public String atLeastOnceRisk() {
        return "can count a row twice, or not at all";
    }
}
