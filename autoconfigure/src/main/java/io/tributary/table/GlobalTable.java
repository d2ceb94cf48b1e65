package io.tributary.table;

import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.jspecify.annotations.Nullable;

/**
 * The latest committed row for each key of a topic, held whole on every instance. Safe for any thread.
 *
 * <p>Rows of record types are shared between lookups, so nothing inside them may be changed.
 *
 * @param <K> the key; two keys are the same if they decode to equal values, with decimals compared by number
 * @param <V> the row
 */
public interface GlobalTable<K, V> {

    /**
     * The row, or empty if there is none.
     *
     * @throws TableNotReadyException if the table has not loaded yet, or Streams has stopped
     * @throws UnreadableRowException if the row cannot be decoded as {@code V}
     */
    Optional<V> find(K key);

    /**
     * Returns once every committed, keyed record that is now in the topic is visible. It also waits for transactions
     * that are open now.
     *
     * @throws TableNotReadyException if that takes longer than the timeout
     */
    void awaitCurrent(Duration timeout);

    /**
     * For the {@code states} topic of a command handler: waits until the table shows this version of the key's state or a later
     * one, and returns that. It is empty if the state has been deleted.
     *
     * @throws TableNotReadyException if that takes longer than the timeout
     */
    default Optional<V> awaitVersion(K key, long version, Duration timeout) {
        awaitCurrent(timeout);
        return find(key);
    }

    /**
     * An index by a path into the row. A collection is found by each of its elements, and null by none. Ask while beans are being
     * created; a later call builds the index before it returns. Joins and callers that ask for the same share one.
     */
    default <I> TableIndex<I, V> index(String path, Class<I> keyType) {
        return index(path, keyType, null, null);
    }

    /** An index in which each row is valid from the value at one path, and until that at another if it is given and not null. */
    default <I> TableIndex<I, V> index(
            String path, Class<I> keyType, @Nullable String validFrom, @Nullable String validUntil) {
        throw new UnsupportedOperationException("Only Tributary's own tables have indexes");
    }

    /** An index in which only the range counts. */
    default TableIndex<Void, V> ranges(String validFrom, @Nullable String validUntil) {
        return index("", Void.class, validFrom, validUntil);
    }

    /**
     * The table as Kafka's own, for {@code KStream.join} and {@code leftJoin} on the shared {@code StreamsBuilder}. Its store reads
     * this table's rows, and keys match as they do in {@link #find}. A row that cannot be decoded throws an
     * {@link UnreadableRowException} into Kafka Streams; {@link #join} makes a dead letter of that.
     *
     * <p>Startup fails where Kafka allows none: for a topic that a step in the same pipeline reads, for a second row type of one
     * topic, and for keys of type {@code byte[]} with typed rows.
     */
    default GlobalKTable<K, V> asGlobalKTable() {
        throw new UnsupportedOperationException("Only Tributary's own tables are in the topology");
    }

    /**
     * Joins a hand-written stream as {@code KStream.join} joins a {@code GlobalKTable}: records with a null value or
     * without a row are dropped, and counted. A record that meets an unreadable row becomes a dead letter. Exceptions from the
     * mapper and the joiner are left to Kafka Streams, like those of any DSL code.
     */
    <S, T, R> KStream<S, R> join(
            KStream<S, T> stream,
            KeyValueMapper<? super S, ? super T, ? extends K> mapper,
            ValueJoinerWithStreamAndMappedKey<? super S, ? super K, ? super T, ? super V, ? extends R> joiner);

    /** As {@link #join(KStream, KeyValueMapper, ValueJoinerWithStreamAndMappedKey)}, with a name for its processor, meters and dead letters. */
    <S, T, R> KStream<S, R> join(
            KStream<S, T> stream,
            KeyValueMapper<? super S, ? super T, ? extends K> mapper,
            ValueJoinerWithStreamAndMappedKey<? super S, ? super K, ? super T, ? super V, ? extends R> joiner,
            Named named);

    /** As {@link #join(KStream, KeyValueMapper, ValueJoinerWithStreamAndMappedKey)}, but a miss joins a null row. */
    <S, T, R> KStream<S, R> leftJoin(
            KStream<S, T> stream,
            KeyValueMapper<? super S, ? super T, ? extends K> mapper,
            ValueJoinerWithStreamAndMappedKey<? super S, ? super K, ? super T, ? super V, ? extends R> joiner);

    /** As {@link #leftJoin(KStream, KeyValueMapper, ValueJoinerWithStreamAndMappedKey)}, with a name for its processor, meters and dead letters. */
    <S, T, R> KStream<S, R> leftJoin(
            KStream<S, T> stream,
            KeyValueMapper<? super S, ? super T, ? extends K> mapper,
            ValueJoinerWithStreamAndMappedKey<? super S, ? super K, ? super T, ? super V, ? extends R> joiner,
            Named named);
}
