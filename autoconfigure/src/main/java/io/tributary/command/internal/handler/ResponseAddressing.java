package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ReplyHeaders;
import io.tributary.command.internal.Response;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.server.Outbox;
import io.tributary.command.internal.server.Responding;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.SparingLog;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Addresses one task's responses: to the outbox if the command names a topic, or else to the shared topic.
 *
 * @param shared null unless responses are routed by mapping
 */
record ResponseAddressing(Sink outbox, int slot, @Nullable Sink shared, Responding responding) {
    private static final SparingLog log = new SparingLog(ResponseAddressing.class);

    /** Null, and counted, if the command has no address that could be used. */
    @Nullable
    CheckedRecord address(StepRecord record, Response response, long now) {
        Headers command = record.headers();
        ReplyHeaders names = responding.properties().headers();
        Headers headers = response.describeIn(Outbox.echo(command, names));
        String topic = HeaderSets.text(command, names.topicIn(command));
        byte[] id = HeaderSets.bytes(command, CommandHeaders.COMMAND_ID);
        if (topic == null && shared != null && id != null && Response.isLegalId(id)) {
            return new CheckedRecord(shared, shared.record(id, response.value(), now, headers));
        }
        byte[] correlation = HeaderSets.bytes(command, names.correlationIn(command));
        if (topic == null) {
            count(ResponseStats.Outcome.NO_ADDRESS);
            // With no correlation id, its sender does not wait for one.
            if (correlation != null) {
                warn(record, "it has no " + names.replyTopic() + " header", ResponseStats.Outcome.NO_ADDRESS);
            }
            return null;
        }
        Integer partition = partition(command, names.partitionIn(command));
        String fault = !TopicUse.isLegal(topic.strip())
                ? "\"" + Text.line(topic) + "\" is not a legal topic name"
                : partition == null
                        ? "its reply partition is neither decimal digits nor a 4-byte integer"
                        : correlation != null && correlation.length > Outbox.MAX_HEADER_BYTES
                                ? "its correlation id has over " + Outbox.MAX_HEADER_BYTES + " bytes"
                                : null;
        if (fault != null) {
            count(ResponseStats.Outcome.ILLEGAL_ADDRESS);
            warn(record, fault, ResponseStats.Outcome.ILLEGAL_ADDRESS);
            return null;
        }
        return Outbox.record(
                outbox,
                slot,
                new OutboxEntry(topic.strip(), requireNonNull(partition), response.value()),
                headers,
                now);
    }

    /** Whether someone waits for the command's response. */
    boolean hasCaller(StepRecord record) {
        Headers command = record.headers();
        return namesTopic(command) || (shared != null && command.lastHeader(CommandHeaders.CALL_ID) != null);
    }

    boolean namesTopic(Headers command) {
        return command.lastHeader(responding.properties().headers().topicIn(command)) != null;
    }

    void count(ResponseStats.Outcome outcome) {
        responding.stats().outcomes().add(outcome);
    }

    /** -1 for any, and null if it is unreadable. Four digits read as a binary integer would be a partition that no topic has. */
    private static @Nullable Integer partition(Headers command, String header) {
        byte[] bytes = HeaderSets.bytes(command, header);
        if (bytes == null) {
            return -1;
        }
        long text = HeaderSets.number(command, header);
        if (text >= 0 && text <= Integer.MAX_VALUE) {
            return (int) text;
        }
        return bytes.length == Integer.BYTES ? ByteBuffer.wrap(bytes).getInt() : null;
    }

    private static void warn(StepRecord command, String fault, ResponseStats.Outcome outcome) {
        log.warn(outcome, () -> "The command " + command.source() + " gets no response, as " + fault);
    }
}
