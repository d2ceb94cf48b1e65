package io.tributary.command.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.OutboxEntry;
import io.tributary.internal.HeaderSets;
import io.tributary.topology.internal.plan.Output;
import io.tributary.topology.internal.records.Sink;
import java.util.List;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.springframework.kafka.support.KafkaHeaders;

/** The topic through which responses leave Streams, for the dispatcher to deliver. */
public final class Outbox {

    public static final Output OUTPUT = new Output.OfApplication("outbox");
    public static final int MAX_HEADER_BYTES = 1024;

    private static final List<String> ECHOED = List.of(
            KafkaHeaders.CORRELATION_ID,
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

    /** Keyed by destination, so that each client's responses stay in order. */
    public static Record<byte[], Object> record(Sink outbox, OutboxEntry entry, Headers headers, long now) {
        return outbox.record(entry.topic().getBytes(UTF_8), entry.toBytes(), now, headers);
    }

    /** The headers that a response takes over from its command. They are bounded, so that a failure always fits. */
    public static Headers echo(Headers from) {
        Headers echoed = HeaderSets.empty();
        for (String name : ECHOED) {
            byte[] value = HeaderSets.bytes(from, name);
            if (value != null && value.length <= MAX_HEADER_BYTES) {
                echoed.add(name, value);
            }
        }
        return echoed;
    }
}
