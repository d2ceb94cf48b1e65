package io.tributary.aggregate.internal;

import io.tributary.aggregate.Emit;
import io.tributary.aggregate.FinishingAggregator;
import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.internal.TopicUse;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.KeySelector;
import io.tributary.topology.internal.Outlet;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepBean;
import io.tributary.topology.internal.StepKind;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepSpec;
import io.tributary.topology.internal.StepTask;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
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
        String to,
        KeySelector selector,
        ResolvableType aggregateType,
        @Nullable ResolvableType resultType)
        implements Step {

    public static StepKind kind() {
        return new StepKind("Aggregate", "aggregates", TableAggregate.class, AggregateStep::declare);
    }

    private static AggregateStep declare(StepBean bean) {
        ResolvableType[] types =
                bean.as(FinishingAggregator.class, TableAggregator.class).getGenerics();
        AggregateSettings settings = bean.settings(AggregateSettings.class);
        bean.required("from", settings.from());
        KeySelector selector = KeySelector.of(
                bean,
                new KeySelector.Attribute("groupBy", settings.groupBy()),
                new KeySelector.Attribute("groupMapper", settings.groupMapper()),
                null,
                types[1],
                types[0]);
        if (selector == null) {
            throw bean.mistake(
                    "has neither groupBy nor groupMapper.",
                    "Set groupBy to a property of the row, or groupMapper to the name of a KeyValueMapper bean.");
        }
        if (settings.interval() != null && settings.emit() != Emit.LATEST) {
            throw bean.mistake(
                    "has an interval, which only emit = LATEST uses.", "Set emit to LATEST, or remove the interval.");
        }
        StepSpec spec = bean.spec(settings, selector.recordKeyType(), types[1], null);
        return new AggregateStep(
                spec,
                settings,
                bean.required("to", settings.to()),
                selector,
                types[2],
                types.length > 3 ? types[3] : null);
    }

    @Override
    public void wire(StepNode rows) {
        rows.uses(spec.name());
        Codecs codecs = rows.codecs();
        Function<StepTask, KeyValueMapper<Object, Object, Object>> grouper =
                selector.wire().apply(rows);
        String rowStore = rows.store("rows");
        RowKeeper.Layout rowLayout = new RowKeeper.Layout(
                rowStore,
                rows.changelog(rowStore),
                rows.repartitionOutlet("changes"),
                codecs.keys(to, selector.type()));
        rows.process(
                task -> new RowKeeper(task, rowLayout, grouper.apply(task)),
                store(Stores.persistentKeyValueStore(rowStore)).withCachingEnabled());

        StepNode totals = rows.repartition("changes");
        String totalStore = totals.store("totals");
        Outlet changelog = totals.changelog(totalStore);
        Folding folding = new Folding(
                codecs.values(rows.planned().sourceTopic(), spec.valueType()),
                resultType == null
                        ? codecs.storedAndWritten(spec.toString(), to, aggregateType)
                        : codecs.stored(spec.toString(), changelog.topic(), aggregateType),
                resultType == null ? null : codecs.values(to, resultType));
        String dueStore = totals.store("due");
        TotalKeeper.Layout layout = new TotalKeeper.Layout(
                spec, settings, totalStore, dueStore, changelog, totals.outlet("output", to), folding);
        StoreBuilder<?> totalsBuilder =
                store(Stores.persistentKeyValueStore(totalStore)).withCachingEnabled();
        // The store of due groups exists in every mode, so that none is forgotten when the mode changes.
        totals.process(
                task -> new TotalKeeper(task, layout), totalsBuilder, store(Stores.inMemoryKeyValueStore(dueStore)));
        totals.sink("output", to);
    }

    @Override
    public List<TopicUse> topics() {
        return Stream.of(spec.use(spec.from(), TopicUse.Role.SOURCE), spec.use(to, TopicUse.Role.TABLE_OUTPUT))
                .map(Objects::requireNonNull)
                .toList();
    }

    @Override
    public ResolvableType outputType() {
        return resultType != null ? resultType : aggregateType;
    }

    @Override
    public String atLeastOnceRisk() {
        return "can count a row twice, or not at all";
    }

    private static StoreBuilder<?> store(KeyValueBytesStoreSupplier supplier) {
        return Stores.keyValueStoreBuilder(supplier, Serdes.ByteArray(), Serdes.ByteArray());
    }
}
