package io.tributary.command.internal.handler;

import io.tributary.topology.internal.Outlet;
import org.apache.kafka.streams.processor.api.Record;

/** A record that has been checked, and is sent only once everything else of its command has been too. */
record Outgoing(Outlet outlet, Record<byte[], Object> record) {}
