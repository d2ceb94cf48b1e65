package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Cluster;
import io.tributary.internal.Deadline;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codec;
import io.tributary.table.GlobalTable;
import io.tributary.table.TableNotReadyException;
import io.tributary.topology.internal.StreamsRuntime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;

record TypedTable<K, V>(Rows rows, Codec keys, StreamsRuntime runtime, DslJoins joins) implements GlobalTable<K, V> {

    @Override
    public Optional<V> find(K key) {
        byte[] bytes = keys.encode(requireNonNull(key, "key"));
        return bytes == null ? Optional.empty() : Optional.ofNullable(Types.<V>checked(rows.find(Bytes.wrap(bytes))));
    }

    @Override
    public void awaitCurrent(Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        Table table = rows.table();
        String late = "The table '" + table.topic() + "' did not catch up with its topic within " + timeout.toMillis()
                + " ms";
        if (!deadline.await(table::isLoaded)) {
            throw new TableNotReadyException(late + ": it has not loaded", null);
        }
        Cluster cluster = runtime.cluster();
        if (cluster == null) {
            return; // a test driver applies each record as it is piped in
        }
        TopicDescription topic;
        Map<Integer, Long> ends;
        try {
            topic = cluster.within(deadline.remaining())
                    .describe(List.of(table.topic()))
                    .get(table.topic());
            if (topic == null) {
                throw new TableNotReadyException(late + ": the topic does not exist", null);
            }
            ends = cluster.within(deadline.remaining()).endOffsets(topic);

        } catch (KafkaException ex) {
            throw new TableNotReadyException(late + ": " + Text.cause(ex), ex);
        }
        if (!deadline.await(() -> table.progress().isOf(topic.topicId())
                && table.isLoaded()
                && table.progress().hasReached(ends))) {
            throw new TableNotReadyException(late, null);
        }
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
