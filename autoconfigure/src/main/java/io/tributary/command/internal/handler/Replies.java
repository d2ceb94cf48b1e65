package io.tributary.command.internal.handler;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.Answer;
import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ResponseStats;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.TopicUse;
import io.tributary.topology.internal.Outlet;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * Addresses answers: to the outbox if the command names a topic, or else to the shared topic.
 *
 * @param shared null unless responses are routed by mapping
 */
record Replies(Outlet outbox, @Nullable Outlet shared, ResponseStats stats) {

    private static final int MAX_HEADER_BYTES = 1024;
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

    /** Null, and counted, if the command has no address that could be used. */
    @Nullable
    Outgoing address(Headers command, Answer answer, long now) {
        Headers headers = answer.describeIn(echo(command));
        String topic = HeaderSets.text(command, KafkaHeaders.REPLY_TOPIC);
        byte[] id = HeaderSets.bytes(command, CommandHeaders.COMMAND_ID);
        if (topic == null && shared != null && id != null && Answer.isLegalId(id)) {
            return new Outgoing(shared, shared.record(id, answer.value(), now, headers));
        }
        byte[] partition = HeaderSets.bytes(command, KafkaHeaders.REPLY_PARTITION);
        byte[] correlation = HeaderSets.bytes(command, KafkaHeaders.CORRELATION_ID);
        if (topic == null
                || !TopicUse.isLegal(topic.strip())
                || (partition != null && partition.length != Integer.BYTES)
                || (correlation != null && correlation.length > MAX_HEADER_BYTES)) {
            stats.outcomes()
                    .add(topic == null ? ResponseStats.Outcome.NO_ADDRESS : ResponseStats.Outcome.ILLEGAL_ADDRESS);
            return null;
        }
        return new Outgoing(
                outbox,
                toOutbox(
                        outbox,
                        new OutboxEntry(
                                topic.strip(),
                                partition == null
                                        ? -1
                                        : ByteBuffer.wrap(partition).getInt(),
                                answer.value()),
                        headers,
                        now));
    }

    static Record<byte[], Object> toOutbox(Outlet outbox, OutboxEntry entry, Headers headers, long now) {
        return outbox.record(entry.topic().getBytes(UTF_8), entry.toBytes(), now, headers);
    }

    /** The headers that a response takes over. They are bounded, so that a failure always fits. */
    static Headers echo(Headers from) {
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
