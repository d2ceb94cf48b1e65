package io.tributary.topology.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.function.Consumer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.jspecify.annotations.Nullable;

/** Adds the replays of dead letters to the records of a source topic, so that each comes to the task that its record came to. */
public interface ReplayInputs {
    /** Null if replay is off.
     *
     * @param next the processor that they must be forwarded to
     */
    @Nullable
    Replays of(String source, String next, StreamsBuilder builder, ConfiguredStreams config);

    /**
     * The replays for one source.
     *
     * @param records are {@link StepRecord}s
     * @param witness must be shown each record of the source itself
     */
    record Replays(KStream<byte[], Object> records, Consumer<SourceRecord> witness) {}
}
