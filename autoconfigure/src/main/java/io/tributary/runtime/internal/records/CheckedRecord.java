package io.tributary.runtime.internal.records;

import org.apache.kafka.streams.processor.api.Record;

/** A record that its topic will accept. It is sent only once everything else that follows from its input has been checked too. */
public record CheckedRecord(Sink sink, Record<byte[], Object> record) {}
