package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Types;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.TableKeys;
import io.tributary.table.GlobalTable;
import io.tributary.table.TableIndex;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

record TypedTable<K, V>(
        Rows rows, ResolvableType keyType, TableKeys keys, DslJoins joins, Codecs codecs, Duration maxOutage)
        implements GlobalTable<K, V> {

    @Override
    public Optional<V> find(K key) {
        return Optional.ofNullable(Types.<V>checked(rows.find(lookupKey(key))));
    }

    @Override
    public Optional<V> awaitVersion(K key, long version, Duration timeout) {

        return Optional.ofNullable(Types.<V>checked(rows.awaitVersion(lookupKey(key), version, timeout)));
    }

    @Override
    public <I> TableIndex<I, V> index(
            String path, Class<I> keyType, @Nullable String validFrom, @Nullable String validUntil) {
        return TypedIndex.of(rows, codecs, path, keyType, validFrom, validUntil, maxOutage);
    }

    @Override
    public GlobalKTable<K, V> asGlobalKTable() {
        return rows.table().kafkaView().as(this);
    }

    Bytes lookupKey(@Nullable Object key) {
        return requireNonNull(rows.table().lookupKey(keys, keys.canonical(requireNonNull(key, "key"))));
    }

    @Override
    public void awaitCurrent(Duration timeout) {
        rows.table().progress().awaitCurrent(timeout, rows.table()::isLoaded);
    }

    @Override
    public <S, T, R> KStream<S, R> join(
            KStream<S, T> stream,
            KeyValueMapper<? super S, ? super T, ? extends K> mapper,
            ValueJoinerWithStreamAndMappedKey<? super S, ? super K, ? super T, ? super V, ? extends R> joiner) {
        return joins.add(stream, new DslJoins.Join<S, T, K, V, R>(this, mapper, joiner, false), null);
    }

    @Override
    public <S, T, R> KStream<S, R> join(
            KStream<S, T> stream,
            KeyValueMapper<? super S, ? super T, ? extends K> mapper,
            ValueJoinerWithStreamAndMappedKey<? super S, ? super K, ? super T, ? super V, ? extends R> joiner,
            Named named) {
        return joins.add(stream, new DslJoins.Join<S, T, K, V, R>(this, mapper, joiner, false), named);
    }

    @Override
    public <S, T, R> KStream<S, R> leftJoin(
            KStream<S, T> stream,
            KeyValueMapper<? super S, ? super T, ? extends K> mapper,
            ValueJoinerWithStreamAndMappedKey<? super S, ? super K, ? super T, ? super V, ? extends R> joiner) {
        return joins.add(stream, new DslJoins.Join<S, T, K, V, R>(this, mapper, joiner, true), null);
    }

    @Override
    public <S, T, R> KStream<S, R> leftJoin(
            KStream<S, T> stream,
            KeyValueMapper<? super S, ? super T, ? extends K> mapper,
            ValueJoinerWithStreamAndMappedKey<? super S, ? super K, ? super T, ? super V, ? extends R> joiner,
            Named named) {
        return joins.add(stream, new DslJoins.Join<S, T, K, V, R>(this, mapper, joiner, true), named);
    }
}
