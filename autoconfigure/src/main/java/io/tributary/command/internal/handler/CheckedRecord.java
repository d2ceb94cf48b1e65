package io.tributary.command.internal.handler;

import io.tributary.topology.internal.task.Sink;
import org.apache.kafka.streams.processor.api.Record;

/** A record that has been checked, and is sent only once everything else of its command has been too. */
record CheckedRecord(Sink sink, Record<byte[], Object> record) {}
