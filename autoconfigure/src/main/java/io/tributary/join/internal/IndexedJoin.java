package io.tributary.join.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.Text;
import io.tributary.internal.storage.Ordering;
import io.tributary.join.Match;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.path.KeySelector;
import io.tributary.plan.internal.path.PropertyPath;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codecs;
import io.tributary.table.internal.index.RowKeys;
import io.tributary.table.internal.index.Validity;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.function.SingletonSupplier;

/**
 * What a join declares of the index that it needs.
 *
 * @param rowType that of one row, also if the joiner takes a list
 * @param tableKeyType null unless the index looks at the table's keys as a type
 * @param at reads a record's place in the ranges
 */
record IndexedJoin(
        JoinSettings settings,
        ResolvableType rowType,
        boolean takesList,
        boolean hasOnlyRanges,
        @Nullable ResolvableType tableKeyType,
        RowKeys keys,
        @Nullable Validity validity,
        Function<StepRecord, @Nullable Object> at) {
    private static final String TIMESTAMP = "@timestamp";
    private static final ResolvableType TEXT = ResolvableType.forClass(String.class);

    static boolean hasOnlyRanges(JoinSettings settings) {
        return settings.at() != null
                && settings.match() == Match.EQUAL
                && Stream.of(settings.mappedKey(), settings.keyMapper(), settings.rowKey(), settings.rowKeyMapper())
                        .allMatch(set -> Text.orNull(set) == null);
    }

    /** The mapped key's type is null if nothing has declared it. */
    static IndexedJoin of(
            StepBean bean,
            JoinSettings settings,
            ResolvableType value,
            ResolvableType declaredRow,
            @Nullable ResolvableType mappedKey,
            Codecs codecs) {
        if ((settings.at() == null) != (settings.validFrom() == null)
                || (settings.validUntil() != null && settings.at() == null)) {
            throw bean.invalid(
                    "has only a part of a range.", "Set both 'at' and validFrom, and validUntil if rows end.");
        }
        boolean takesList = declaredRow.toClass() == List.class;
        ResolvableType row = takesList ? declaredRow.getGeneric(0) : declaredRow;
        boolean onlyRanges = hasOnlyRanges(settings);
        ResolvableType wanted = requireNonNullElse(mappedKey, TEXT);
        KeySelector mapper = settings.rowKeyMapper() == null
                ? null
                : KeySelector.of(
                        bean,
                        new KeySelector.Attribute("rowKey", settings.rowKey()),
                        new KeySelector.Attribute("rowKeyMapper", settings.rowKeyMapper()),
                        null,
                        row,
                        null);
        RowKeys keys = onlyRanges
                ? RowKeys.NONE
                : mapper != null
                        ? ofMapper(mapper, bean, settings, codecs)
                        : settings.rowKey() != null
                                ? RowKeys.ofPath(
                                        settings.rowKey(),
                                        Validity.path("rowKey", settings.rowKey(), row, bean::invalid),
                                        wanted,
                                        codecs)
                                : RowKeys.ofTableKey(wanted);
        if (!onlyRanges && mappedKey != null && !keys.canMatch(mappedKey)) {
            throw bean.invalid(
                    "looks up keys of type " + mappedKey + ", but its rows' keys are of type " + keys.type() + ".",
                    "Change one of the two types, or convert a key in a KeyValueMapper bean.");
        }
        if (settings.match() == Match.LONGEST_PREFIX
                && !CharSequence.class.isAssignableFrom(keys.type().toClass())) {
            throw bean.invalid(
                    "matches by prefix, but its keys are of type " + keys.type() + ".",
                    "Only text has prefixes. Convert both keys in KeyValueMapper beans.");
        }
        ResolvableType tableKey = mapper != null ? mapper.recordKeyType() : keys.needsTableKey() ? wanted : null;
        IndexedJoin join = new IndexedJoin(settings, row, takesList, onlyRanges, tableKey, keys, null, record -> null);
        return settings.at() == null
                ? join
                : join.withRanges(bean, settings.at(), value, onlyRanges ? mappedKey : null, codecs);
    }

    private static RowKeys ofMapper(KeySelector mapper, StepBean bean, JoinSettings settings, Codecs codecs) {
        Supplier<KeyValueMapper<Object, Object, Object>> created =
                SingletonSupplier.of(() -> mapper.factory().create(bean::instanceOf, codecs));
        return new RowKeys(
                "the bean " + settings.rowKeyMapper(),
                RowKeys.elementOf(mapper.type()),
                true,
                (key, row) -> created.get().apply(key, row));
    }

    private IndexedJoin withRanges(
            StepBean bean, String text, ResolvableType value, @Nullable ResolvableType joinersKey, Codecs codecs) {
        boolean isTimestamp = text.equalsIgnoreCase(TIMESTAMP);
        PropertyPath path = isTimestamp ? null : Validity.path("at", text, value, bean::invalid);
        ResolvableType known =
                path == null ? ResolvableType.forClass(Instant.class) : path.isUntyped() ? joinersKey : path.type();
        Validity ranges = Validity.of(
                requireNonNull(settings.validFrom()), settings.validUntil(), rowType, known, codecs, bean::invalid);
        boolean inMillis = ranges.type().toClass() == Long.class;
        if (isTimestamp && !inMillis && ranges.ordering() != Ordering.INSTANT) {
            throw bean.invalid(
                    "has at = \"@timestamp\", which cannot be compared with its validFrom, a " + ranges.type() + ".",
                    "Declare that as an Instant, or as a long of milliseconds.");
        }
        Function<Object, @Nullable Object> reader =
                isTimestamp ? any -> null : ranges.comparable("at", text, value, codecs, bean::invalid);
        ResolvableType atType = path == null
                ? (inMillis ? ranges.type() : requireNonNull(known))
                : !path.isUntyped()
                        ? path.type()
                        : ranges.ordering() == Ordering.NUMBER
                                ? ResolvableType.forClass(BigDecimal.class)
                                : ranges.type();
        if (joinersKey != null && !joinersKey.isAssignableFrom(atType)) {
            throw bean.invalid(
                    "has no key, so its joiner's mapped key is 'at', a " + atType + ", but it is declared as "
                            + joinersKey + ".",
                    "Declare it with that type.");
        }
        return new IndexedJoin(
                settings,
                rowType,
                takesList,
                hasOnlyRanges,
                tableKeyType,
                keys,
                ranges,
                !isTimestamp
                        ? record -> reader.apply(requireNonNull(record.value()))
                        : inMillis ? StepRecord::timestamp : record -> Instant.ofEpochMilli(record.timestamp()));
    }
}
