package io.tributary.join.internal;

import io.tributary.internal.KotlinFunctions;
import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.join.GlobalJoin;
import io.tributary.join.Match;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.StepKind;
import io.tributary.plan.internal.StepSpec;
import io.tributary.plan.internal.path.KeySelector;
import io.tributary.runtime.internal.StepTask;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.TableKeys;
import io.tributary.table.internal.Rows;
import io.tributary.table.internal.Tables;
import io.tributary.table.internal.index.Index;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.shape.ResultShape;
import io.tributary.topology.internal.shape.ShapeSettings;
import io.tributary.topology.internal.shape.ShapedStep;
import io.tributary.topology.internal.shape.Unwrapping;
import io.tributary.view.internal.Views;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;

/**
 * A declared join.
 *
 * @param selector null if the stream key is looked up
 * @param tableKeyType null if only the chain can tell
 * @param indexed null for a lookup by the table's own key
 */
public record JoinStep(
        StepSpec spec,
        JoinSettings settings,
        TopicUse table,
        Shape shape,
        @Nullable KeySelector selector,
        @Nullable ResolvableType tableKeyType,
        ResolvableType rowType,
        @Nullable IndexedJoin indexed,
        ResultShape results,
        Tables declaredTables,
        Views views)
        implements ShapedStep {

    private static final Logger log = LoggerFactory.getLogger(JoinStep.class);

    public static StepKind<Step> kind(Tables tables, Views views, Codecs codecs) {
        return new StepKind<>(
                "Join",
                "joins",
                GlobalJoin.class,
                Stream.concat(
                                ShapeSettings.ALTERNATIVES.stream(),
                                Stream.of(Set.of("mapped-key", "key-mapper"), Set.of("row-key", "row-key-mapper")))
                        .toList(),
                List.of(),
                bean -> declare(bean, tables, views, codecs));
    }

    private static JoinStep declare(StepBean bean, Tables tables, Views views, Codecs codecs) {
        ResolvableType joiner = bean.as(KotlinFunctions.and(
                2, 4, ValueJoinerWithStreamAndMappedKey.class, ValueJoinerWithKey.class, ValueJoiner.class));
        JoinSettings settings = bean.settings(JoinSettings.class);
        ResolvableType[] types = joiner.getGenerics();
        int last = types.length - 1; // every shape ends in value, row, result
        Shape shape = Shape.of(joiner);
        ResolvableType key = types.length == 3 ? null : types[0];
        ResolvableType tableKey = types.length == 5 ? types[1] : null;

        KeySelector selector = KeySelector.of(
                bean,
                new KeySelector.Attribute("mappedKey", settings.mappedKey()),
                new KeySelector.Attribute("keyMapper", settings.keyMapper()),
                key,
                types[last - 2],
                tableKey);
        if (selector != null) {
            key = key != null ? key : selector.recordKeyType();
            tableKey = selector.type();
        } else if (!IndexedJoin.hasOnlyRanges(settings)
                && key != null
                && tableKey != null
                && !tableKey.isAssignableFrom(key)) {
            throw bean.invalid(
                    "looks up the stream key, of type " + key + ", but its table's keys are of type " + tableKey + ".",
                    "Set mappedKey or keyMapper, or change one of the two types.");
        }
        IndexedJoin indexed = null;
        if (settings.needsIndex()) {
            boolean looksUpStreamKey = selector == null && !IndexedJoin.hasOnlyRanges(settings);
            indexed = IndexedJoin.of(
                    bean,
                    settings,
                    types[last - 2],
                    types[last - 1],
                    tableKey == null && looksUpStreamKey ? key : tableKey,
                    codecs);
            key = key == null && looksUpStreamKey ? indexed.keys().type() : key;
        }
        Unwrapping unwrapping = Unwrapping.of(bean, settings, types[last]);
        ResultShape results = ResultShape.of(bean, settings, key, unwrapping, unwrapping.element());
        StepSpec spec = bean.spec(settings, results.keyType(key), types[last - 2], results.type());
        Views.check(spec, settings.onDelete());
        if (settings.follow() && settings.waitFor() != null) {
            throw spec.invalid(
                    "has follow and waitFor, but a view needs no wait: the result comes when the row does.",
                    "Remove waitFor.");
        }
        TopicUse table = spec.use(bean.required("table", settings.table()), TopicUse.Role.TABLE);
        return new JoinStep(
                spec, settings, table, shape, selector, tableKey, types[last - 1], indexed, results, tables, views);
    }

    @Override
    public void wire(StepNode node) {
        if (shape == Shape.STREAM_KEY) {
            log.warn(
                    "{} is a ValueJoinerWithKey, which Kafka deprecates for global joins. It is given the stream key; ValueJoinerWithStreamAndMappedKey gets both keys.",
                    spec);
        }

        Function<StepTask, KeyValueMapper<Object, Object, Object>> mappers =
                task -> selector != null ? selector.factory().create(task::bean, node.codecs()) : (key, value) -> key;
        if (indexed != null) {
            Rows rows = declaredTables.rows(table, indexed.tableKeyType(), indexed.rowType());
            Index index = rows.table().index(rows, indexed.keys(), indexed.validity());
            index.waitAtMost(spec.calls().maxOutage());
            if (settings.match() == Match.LONGEST_PREFIX) {
                index.expectPrefixes();
            }
            wire(node, task -> new IndexLookup(task, rows.table(), index, indexed, mappers.apply(task)));
            return;
        }
        ResolvableType keyType =
                tableKeyType != null ? tableKeyType : node.planned().keyType();
        if (keyType == null) {
            node.codecs()
                    .requireComparableKeyBytes(spec.toString(), node.planned().keyTopic(), table.topic());
        }
        Rows rows = declaredTables.rows(table, keyType, rowType);
        TableKeys keys = keyType == null ? null : node.codecs().tableKeys(table.topic(), keyType);
        wire(node, task -> new KeyLookup(task, rows, keys, mappers.apply(task), settings.waitFor() != null));
    }

    private <Q> void wire(StepNode node, Function<StepTask, Lookup<Q>> lookups) {
        views.process(node, results, false, (task, emitter) -> {
            JoinLogic<Q> join = new JoinLogic<>(task, settings, lookups.apply(task), shape, emitter);
            return settings.waitFor() == null ? join : new WaitingJoinLogic<>(task, join, settings);
        });
    }

    @Override
    public boolean needsKeysTogether() {
        return settings.waitFor() != null || ShapedStep.super.needsKeysTogether();
    }

    public boolean isByTableKey() {
        return indexed == null;
    }

    @Override
    public List<TopicUse> tables() {
        return List.of(table);
    }

    @Override
    public @Nullable State heldIn() {
        return settings.waitFor() == null ? ShapedStep.super.heldIn() : State.HELD_LONG;
    }

    @Override
    public Map<String, Integer> latencySettings() {
        return settings.waitFor() == null ? Map.of() : Map.of(StreamsConfig.POLL_MS_CONFIG, 25);
    }

    /** Which keys the bean's joiner takes. */
    enum Shape {
        BOTH_KEYS,
        STREAM_KEY,
        NO_KEY,
        KOTLIN_BOTH_KEYS,
        KOTLIN_STREAM_KEY,
        KOTLIN_NO_KEY;

        static Shape of(ResolvableType joiner) {
            boolean isKotlin = KotlinFunctions.is(joiner);
            return switch (joiner.getGenerics().length) {
                case 5 -> isKotlin ? KOTLIN_BOTH_KEYS : BOTH_KEYS;
                case 4 -> isKotlin ? KOTLIN_STREAM_KEY : STREAM_KEY;
                default -> isKotlin ? KOTLIN_NO_KEY : NO_KEY;
            };
        }

        @Nullable
        Object apply(
                Object joiner,
                @Nullable Object key,
                @Nullable Object mapped,
                @Nullable Object value,
                @Nullable Object row) {
            return switch (this) {
                case BOTH_KEYS ->
                    Types.<ValueJoinerWithStreamAndMappedKey<Object, Object, Object, Object, Object>>checked(joiner)
                            .apply(key, mapped, value, row);
                case STREAM_KEY ->
                    Types.<ValueJoinerWithKey<Object, Object, Object, Object>>checked(joiner)
                            .apply(key, value, row);
                case NO_KEY ->
                    Types.<ValueJoiner<Object, Object, Object>>checked(joiner).apply(value, row);
                case KOTLIN_BOTH_KEYS -> KotlinFunctions.call(joiner, key, mapped, value, row);
                case KOTLIN_STREAM_KEY -> KotlinFunctions.call(joiner, key, value, row);
                case KOTLIN_NO_KEY -> KotlinFunctions.call(joiner, value, row);
            };
        }
    }
}
