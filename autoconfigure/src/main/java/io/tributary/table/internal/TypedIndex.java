package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codecs;
import io.tributary.table.TableIndex;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.internal.index.Index;
import io.tributary.table.internal.index.Query;
import io.tributary.table.internal.index.RowKeys;
import io.tributary.table.internal.index.Validity;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

record TypedIndex<I, V>(Index index, RowKeys keys, @Nullable Validity validity, Duration maxOutage)
        implements TableIndex<I, V> {
    private static final int LIMIT = 10_000;

    static <I, V> TypedIndex<I, V> of(
            Rows rows,
            Codecs codecs,
            String path,
            Class<I> keyType,
            @Nullable String from,
            @Nullable String until,
            Duration maxOutage) {
        BiFunction<String, String, StartupException> error = (problem, remedy) ->
                new StartupException("An index of the table '" + rows.table().topic() + "' " + problem, remedy);
        ResolvableType wanted = Types.boxed(ResolvableType.forClass(keyType));
        RowKeys keys = keyType == Void.class
                ? RowKeys.NONE
                : RowKeys.ofPath(path, Validity.path("the path", path, rows.type(), error), wanted, codecs);
        if (keyType != Void.class && !keys.canMatch(wanted)) {
            throw error.apply(
                    "has the path \"" + path + "\", which is of type " + keys.type() + " and not " + wanted + ".",
                    "Ask for it with that type.");
        }
        if (from == null && (until != null || keyType == Void.class)) {
            throw error.apply("has no validFrom.", "Give the path to the start of a row's range.");
        }
        Validity validity = from == null ? null : Validity.of(from, until, rows.type(), null, codecs, error);
        Index index = rows.table().index(rows, keys, validity);
        index.waitAtMost(maxOutage);
        return new TypedIndex<>(index, keys, validity, maxOutage);
    }

    @Override
    public List<V> findAll(I key) {
        return withoutRange(requireNonNull(key, "key"), false);
    }

    @Override
    public List<V> findByLongestPrefix(String text) {
        Assert.state(CharSequence.class.isAssignableFrom(keys.type().toClass()), "Only text has prefixes");
        return withoutRange(text, true);
    }

    @Override
    public List<V> findAt(@Nullable I key, Comparable<?> at) {
        Assert.state(validity != null, "This index has no ranges");
        Assert.isTrue(
                validity.isComparable(at.getClass()),
                () -> "A " + at.getClass().getName() + " cannot be compared with the ranges of this index");
        return find(new Query(
                RowKeys.encode(keys.name().isEmpty() ? "" : requireNonNull(key, "key")),
                false,
                validity.ordering().encode(at),
                LIMIT));
    }

    private List<V> withoutRange(Object key, boolean longestPrefix) {
        Assert.state(validity == null, "This index has ranges, so ask it with findAt");
        return find(new Query(RowKeys.encode(key), longestPrefix, new byte[0], LIMIT));
    }

    private List<V> find(Query query) {
        requireCurrent();
        List<Object> found = index.find(query);
        requireCurrent();
        Assert.state(found.size() <= LIMIT, "Over " + LIMIT + " rows match");
        return Types.checked(found);
    }

    private void requireCurrent() {
        Throwable outage = index.outage(System.currentTimeMillis(), maxOutage);
        if (outage != null) {
            throw new TableNotReadyException("The index is behind its table: " + Text.cause(outage), outage);
        }
    }
}
