package io.tributary.command.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ReplyHeaders;
import io.tributary.internal.HeaderSets;
import io.tributary.plan.internal.Output;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.PartitionedValue;
import io.tributary.runtime.internal.records.Sink;
import java.util.List;
import org.apache.kafka.common.header.Headers;

/** The topic through which responses leave Streams, for the dispatcher to deliver. */
public final class Outbox {

    public static final Output OUTPUT = new Output.OfApplication("outbox");
    public static final int MAX_HEADER_BYTES = 1024;

    private static final List<String> ECHOED = List.of(
            CommandHeaders.COMMAND_ID,
            CommandHeaders.CALL_ID,
            "traceparent",
            "tracestate",
            "baggage",
            "b3",
            "X-B3-TraceId",
            "X-B3-SpanId",
            "X-B3-Sampled");

    private Outbox() {}

    /** A response for the partition that {@link OutboxSlots} has given its task. */
    public static CheckedRecord record(Sink outbox, int slot, OutboxEntry entry, Headers headers, long now) {
        byte[] value = entry.toBytes();
        return new CheckedRecord(
                outbox,
                outbox.record(entry.topic().getBytes(UTF_8), value, now, headers)
                        .withValue(new PartitionedValue(slot, value)));
    }

    /** The headers that a response takes over from its command. They are bounded, so that a failure always fits. */
    public static Headers echo(Headers from, ReplyHeaders names) {
        Headers echoed = HeaderSets.empty();
        copy(names.correlationIn(from), from, echoed);
        ECHOED.forEach(name -> copy(name, from, echoed));
        return echoed;
    }

    private static void copy(String name, Headers from, Headers to) {
        byte[] value = HeaderSets.bytes(from, name);
        if (value != null && value.length <= MAX_HEADER_BYTES) {
            to.add(name, value);
        }
    }
}
