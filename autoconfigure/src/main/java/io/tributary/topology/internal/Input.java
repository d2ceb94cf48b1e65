package io.tributary.topology.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.KStream;

/**
 * Where a processor gets its records.
 *
 * @param topic the topic that the processor's task reads
 * @param arrival makes a step's record of one that comes straight from that topic
 */
record Input(KStream<byte[], Object> stream, String topic, Function<SourceRecord, StepRecord> arrival) {}
