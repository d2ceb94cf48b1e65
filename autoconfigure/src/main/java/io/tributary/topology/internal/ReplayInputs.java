package io.tributary.topology.internal;

import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.runtime.internal.records.StepRecord;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.jspecify.annotations.Nullable;

/** Adds the replays of dead letters to the records of a source topic, so that each comes to the task that its record came to. */
public interface ReplayInputs {
    /**
     * The records to replay, as {@link StepRecord}s; null if replay is off.
     *
     * @param next the processor that they must be forwarded to
     */
    @Nullable
    KStream<byte[], Object> of(String source, String next, StreamsBuilder builder, ConfiguredStreams config);
}
