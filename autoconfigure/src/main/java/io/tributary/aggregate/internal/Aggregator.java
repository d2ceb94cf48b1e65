package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.aggregate.Emit;
import io.tributary.aggregate.FinishingAggregator;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.ValueCounts;
import io.tributary.aggregate.WindowTotal;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.NewKeys;
import io.tributary.plan.internal.Output;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.StepSpec;
import io.tributary.plan.internal.path.KeySelector;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.KeyForm;
import io.tributary.topology.internal.StepNode;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * What an aggregate of rows and one of events both declare.
 *
 * @param resultType null if the aggregate itself is published
 */
record Aggregator(
        StepSpec spec,
        AggregateSettings settings,
        NewKeys groups,
        KeySelector selector,
        ResolvableType aggregateType,
        @Nullable ResolvableType resultType) {

    static final List<Set<String>> ALTERNATIVES =
            List.of(Set.of("from", "after"), Set.of("group-by", "group-mapper"), Set.of("window", "last"));
    static final State TOTALS = new State("totals", State.Medium.CACHED_DISK, State.Content.BY_KEY);
    static final State DUE = new State("due", State.Medium.MEMORY, State.Content.BY_KEY);
    static final State VALUES = new State("values", State.Medium.DISK, State.Content.BY_KEY);

    static Aggregator of(StepBean bean) {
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
        if (settings.emit() == Emit.FINAL && settings.window() == null) {
            throw bean.invalid(
                    "has emit = FINAL, but only a window ends.",
                    "Give an @EventAggregate a window, or choose another emit.");
        }
        if (settings.grace() != null && settings.emit() != Emit.FINAL) {
            throw bean.invalid(
                    "has a grace, which only emit = FINAL uses.",
                    "Set emit to FINAL, or remove the grace. To take late events for longer, raise keep.");
        }
        ResolvableType total = types[types.length - 1];
        StepSpec spec = bean.spec(
                settings,
                selector.recordKeyType(),
                types[1],
                settings.window() == null ? total : ResolvableType.forClassWithGenerics(WindowTotal.class, total));
        NewKeys groups =
                new NewKeys(selector.type(), requireNonNullElse(spec.to(), bean.unwrittenTopic(settings)), true);
        return new Aggregator(spec, settings, groups, selector, types[2], types.length > 3 ? types[3] : null);
    }

    List<Output> outputs(TopicUse.Role role) {
        return spec.to() == null ? List.of() : List.of(spec.output(Output.RESULTS, groups.topic(), role));
    }

    /** The store of due groups exists in every mode, so that none is forgotten when the mode changes. */
    Stores stores(StepNode node, @Nullable State timeline) {
        return new Stores(
                node.state().store(TOTALS),
                node.state().store(DUE),
                aggregateType.toClass() == ValueCounts.class ? node.state().store(VALUES) : null,
                timeline == null ? null : node.state().store(timeline));
    }

    Function<StepTask, Grouping> grouping(StepNode node, Stores stores) {
        Codecs codecs = node.codecs();
        Codec keys = codecs.keys(groups.topic(), selector.type());
        node.state().storeUnder(KeyForm.of(keys, selector.type()));
        return task -> new Grouping(task, selector.factory().create(task::bean, codecs), keys, List.of(stores.all()));
    }

    /** Makes the totals of each task, for the processor beyond the repartition topic. */
    Function<StepTask, Totals> totals(StepNode node, Stores stores, RowReader rows, Cells cells) {
        Codecs codecs = node.codecs();
        Aggregation aggregation = resultType == null && cells != Cells.WINDOWS
                ? Aggregation.publishing(rows, codecs.state().published(spec.toString(), groups.topic(), aggregateType))
                : Aggregation.encoding(
                        rows,
                        codecs.state().stored(spec.toString(), stores.totals().changelog(), aggregateType),
                        resultType != null,
                        cells,
                        codecs.values(groups.topic(), requireNonNull(spec.resultType())));
        Sink output = spec.to() == null ? null : node.sink(Output.RESULTS);
        return task -> new Totals(task, this, aggregation, stores, cells, output);
    }

    /**
     * The stores beyond the repartition topic.
     *
     * @param values null unless the aggregate counts values
     * @param timeline null unless totals have a time
     */
    record Stores(
            LoggedStore totals,
            LoggedStore due,
            @Nullable LoggedStore values,
            @Nullable LoggedStore timeline) {
        LoggedStore[] all() {
            return Stream.of(totals, due, values, timeline)
                    .filter(Objects::nonNull)
                    .toArray(LoggedStore[]::new);
        }
    }
}
