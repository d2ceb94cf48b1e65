package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.TopicUse;
import io.tributary.internal.Types;
import io.tributary.table.UnreadableRowException;
import io.tributary.topology.internal.DropReason;
import io.tributary.topology.internal.StepStats;
import io.tributary.topology.internal.StreamsRuntime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.processor.RecordContext;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Joins for hand-written streams. They keep the key, so they cause no repartitioning. */
final class DslJoins {

    private final StreamsRuntime runtime;
    private final Map<String, StepStats> stats = new ConcurrentSkipListMap<>();

    DslJoins(StreamsRuntime runtime) {
        this.runtime = runtime;
    }

    Map<String, StepStats> stats() {
        return stats;
    }

    List<TopicUse> topics() {
        return stats.isEmpty() ? List.of() : List.of(runtime.deadLetterUse());
    }

    <S, T, R> KStream<S, R> add(KStream<S, T> stream, Join<S, T, ?, ?, R> join, @Nullable Named named) {
        String name =
                "join_" + (stats.size() + 1) + "_" + join.table().rows().table().topic();
        stats.put(name, new StepStats());
        KStream<S, Object> joined =
                stream.processValues(() -> new Joining<>(name, join), named != null ? named : Named.as(name));
        joined.process(Rejected<S>::new, Named.as(name + ".rejected"))
                .to(
                        runtime.deadLetters().topic(),
                        Produced.with(Serdes.ByteArray(), Serdes.ByteArray()).withName(name + ".dead-letters"));
        return Types.checked(joined.filter((key, value) -> !(value instanceof Letter), Named.as(name + ".results")));
    }

    record Join<S, T, K, V, R>(
            TypedTable<K, V> table,
            KeyValueMapper<? super S, ? super T, ? extends K> mapper,
            ValueJoinerWithStreamAndMappedKey<? super S, ? super K, ? super T, ? super V, ? extends R> joiner,
            boolean left) {}

    private record Letter(Record<byte[], Object> record) {}

    private final class Joining<S, T, K, V> extends ContextualFixedKeyProcessor<S, T, Object> {

        private final String name;
        private final Join<S, T, K, V, ?> join;
        private final StepStats counts;

        Joining(String name, Join<S, T, K, V, ?> join) {
            this.name = name;
            this.join = join;
            this.counts = requireNonNull(stats.get(name));
        }

        @Override
        public void process(FixedKeyRecord<S, T> record) {
            counts.events().add(StepStats.Event.IN);
            if (record.value() == null) {
                counts.drops().add(DropReason.NULL_VALUE);
                return;
            }
            K mapped = join.mapper().apply(record.key(), record.value());
            V row;
            try {
                row = mapped == null ? null : join.table().find(mapped).orElse(null);
            } catch (UnreadableRowException ex) {
                context().forward(record.<Object>withValue(letter(record, ex, mapped)));
                counts.deadLetters().add(DeadLetterReason.UNREADABLE_ROW);
                return;
            }
            counts.events().add(row != null ? StepStats.Event.HIT : StepStats.Event.MISS);
            if (row == null && !join.left()) {
                counts.drops().add(DropReason.MISS);
            } else {
                counts.events().add(StepStats.Event.OUT);
                context()
                        .forward(record.<Object>withValue(
                                join.joiner().apply(record.key(), mapped, record.value(), row)));
            }
        }

        /** Kafka keeps the source's bytes only until the first send on its behalf, and has none in a punctuation. */
        private Letter letter(FixedKeyRecord<S, T> record, UnreadableRowException ex, @Nullable K mapped) {
            Origin origin =
                    context().recordMetadata().orElse(null) instanceof RecordContext source && source.topic() != null
                            ? new Origin(
                                    source.topic(),
                                    source.partition(),
                                    source.offset(),
                                    source.timestamp(),
                                    source.sourceRawKey(),
                                    source.sourceRawValue(),
                                    source.headers())
                            : new Origin("", -1, -1, record.timestamp(), null, null, record.headers());
            RecordFailure failure =
                    new RecordFailure(DeadLetterReason.UNREADABLE_ROW, Text.line(ex.getMessage()), ex, mapped);
            Record<byte[], Object> letter = runtime.deadLetters()
                    .create(name, origin, failure, context().currentSystemTimeMs());
            if (origin.value() == null) {
                HeaderSets.set(letter.headers(), DeadLetterHeaders.TRUNCATED, "value,key");
            }
            return new Letter(letter);
        }
    }

    private static final class Rejected<S> extends ContextualProcessor<S, Object, byte[], byte[]> {

        @Override
        public void process(Record<S, Object> record) {
            if (record.value() instanceof Letter letter) {
                context().forward(letter.record().withValue((byte[])
                        letter.record().value()));
            }
        }
    }
}
