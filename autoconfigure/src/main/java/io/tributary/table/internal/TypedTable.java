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
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.jspecify.annotations.Nullable;

record TypedTable<K, V>(Rows rows, TableKeys keys, DslJoins joins, Codecs codecs) implements GlobalTable<K, V> {

    @Override
    public Optional<V> find(K key) {
        Bytes bytes = rows.table().lookupKey(keys, keys.canonical(requireNonNull(key, "key")));
        return bytes == null ? Optional.empty() : Optional.ofNullable(Types.<V>checked(rows.find(bytes)));
    }

    @Override
    public Optional<V> awaitVersion(K key, long version, Duration timeout) {
        Bytes bytes = requireNonNull(rows.table().lookupKey(keys, keys.canonical(requireNonNull(key, "key"))));
        return Optional.ofNullable(Types.<V>checked(rows.awaitVersion(bytes, version, timeout)));
    }

    @Override
    public <I> TableIndex<I, V> index(
            String path, Class<I> keyType, @Nullable String validFrom, @Nullable String validUntil) {
        return TypedIndex.of(rows, codecs, path, keyType, validFrom, validUntil);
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
