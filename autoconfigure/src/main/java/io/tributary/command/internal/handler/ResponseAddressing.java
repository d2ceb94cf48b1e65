package io.tributary.command.internal.handler;

import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.Response;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.server.Outbox;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.topology.internal.records.CheckedRecord;
import io.tributary.topology.internal.records.Sink;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * Addresses responses: to the outbox if the command names a topic, or else to the shared topic.
 *
 * @param shared null unless responses are routed by mapping
 */
record ResponseAddressing(Sink outbox, @Nullable Sink shared, ResponseStats stats) {

    /** Null, and counted, if the command has no address that could be used. */
    @Nullable
    CheckedRecord address(Headers command, Response response, long now) {
        Headers headers = response.describeIn(Outbox.echo(command));
        String topic = HeaderSets.text(command, KafkaHeaders.REPLY_TOPIC);
        byte[] id = HeaderSets.bytes(command, CommandHeaders.COMMAND_ID);
        if (topic == null && shared != null && id != null && Response.isLegalId(id)) {
            return new CheckedRecord(shared, shared.record(id, response.value(), now, headers));
        }
        byte[] partition = HeaderSets.bytes(command, KafkaHeaders.REPLY_PARTITION);
        byte[] correlation = HeaderSets.bytes(command, KafkaHeaders.CORRELATION_ID);
        if (topic == null
                || !TopicUse.isLegal(topic.strip())
                || (partition != null && partition.length != Integer.BYTES)
                || (correlation != null && correlation.length > Outbox.MAX_HEADER_BYTES)) {
            stats.outcomes()
                    .add(topic == null ? ResponseStats.Outcome.NO_ADDRESS : ResponseStats.Outcome.ILLEGAL_ADDRESS);
            return null;
        }
        return new CheckedRecord(
                outbox,
                Outbox.record(
                        outbox,
                        new OutboxEntry(
                                topic.strip(),
                                partition == null
                                        ? -1
                                        : ByteBuffer.wrap(partition).getInt(),
                                response.value()),
                        headers,
                        now));
    }
}
