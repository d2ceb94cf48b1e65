package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.DeadLetterFactory;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.kafka.internal.StreamsInternals;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.StepTask;
import io.tributary.table.UnreadableRowException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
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
import org.springframework.util.function.SingletonSupplier;

/**
 * Joins for hand-written streams. They cannot run in a {@link StepTask}, for two reasons. A step's processor may
 * change the key as far as Kafka can tell, so Kafka would repartition the stream before a grouping, which its own join
 * does not. And a step turns exceptions into dead letters, whereas those of DSL code belong to the user's
 * processing exception handler. They share the steps' row cache, counts and dead letters.
 */
public final class DslJoins {

    private final Supplier<DeadLetterFactory> deadLetters;
    private final Map<String, StepStats> stats = new ConcurrentSkipListMap<>();

    /** Dead letters need the Streams configuration, and a bean that configures Streams may itself use a table. */
    public DslJoins(Supplier<DeadLetterFactory> deadLetters) {
        this.deadLetters = SingletonSupplier.of(deadLetters);
    }

    /** The counts of each join, by its name or a generated one. */
    public Map<String, StepStats> stats() {
        return stats;
    }

    public List<TopicUse> topics() {
        return stats.isEmpty() ? List.of() : List.of(deadLetters.get().topicUse());
    }

    <S, T, R> KStream<S, R> add(KStream<S, T> stream, Join<S, T, ?, ?, R> join, @Nullable Named named) {
        String name = named != null
                ? StreamsInternals.nameOf(named)
                : "join_" + (stats.size() + 1) + "_"
                        + join.table().rows().table().topic();
        stats.put(name, new StepStats());
        KStream<S, Object> joined = stream.processValues(() -> new JoinProcessor<>(name, join), Named.as(name));
        joined.process(DeadLetterProcessor<S>::new, Named.as(name + ".rejected"))
                .to(
                        deadLetters.get().topic(),
                        Produced.with(Serdes.ByteArray(), Serdes.ByteArray()).withName(name + ".dead-letters"));
        return Types.checked(
                joined.filter((key, value) -> !(value instanceof DeadLetter), Named.as(name + ".results")));
    }

    record Join<S, T, K, V, R>(
            TypedTable<K, V> table,
            KeyValueMapper<? super S, ? super T, ? extends K> mapper,
            ValueJoinerWithStreamAndMappedKey<? super S, ? super K, ? super T, ? super V, ? extends R> joiner,
            boolean left) {}

    private record DeadLetter(Record<byte[], Object> record) {}

    private final class JoinProcessor<S, T, K, V> extends ContextualFixedKeyProcessor<S, T, Object> {

        private final String name;
        private final Join<S, T, K, V, ?> join;
        private final StepStats counts;

        JoinProcessor(String name, Join<S, T, K, V, ?> join) {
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

        private DeadLetter letter(FixedKeyRecord<S, T> record, UnreadableRowException ex, @Nullable K mapped) {
            RecordContext raw = StreamsInternals.sourceRecord(context().recordMetadata());
            SourceRecord source = raw != null
                    ? new SourceRecord(
                            raw.topic(),
                            raw.partition(),
                            raw.offset(),
                            raw.timestamp(),
                            raw.sourceRawKey(),
                            raw.sourceRawValue(),
                            raw.headers())
                    : new SourceRecord("", -1, -1, record.timestamp(), null, null, record.headers());
            RecordFailure failure =
                    new RecordFailure(DeadLetterReason.UNREADABLE_ROW, Text.line(ex.getMessage()), ex, mapped);
            Record<byte[], Object> letter =
                    deadLetters.get().create(name, source, failure, context().currentSystemTimeMs());
            if (source.value() == null) {
                HeaderSets.set(letter.headers(), DeadLetterHeaders.TRUNCATED, "value,key");
            }
            return new DeadLetter(letter);
        }
    }

    private static final class DeadLetterProcessor<S> extends ContextualProcessor<S, Object, byte[], byte[]> {

        @Override
        public void process(Record<S, Object> record) {
            if (record.value() instanceof DeadLetter letter) {
                context().forward(letter.record().withValue((byte[])
                        letter.record().value()));
            }
        }
    }
}
