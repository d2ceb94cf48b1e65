package io.tributary.command.internal.dispatch;

import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.Response;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.server.Parcel;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.lifecycle.Deadline;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;

/**
 * One response on its way.
 *
 * @param end to be told once what became of it
 */
record Delivery(OutboxEntry entry, Headers headers, Deadline deadline, Consumer<ResponseStats.Outcome> end) {

    int size() {
        byte[] value = entry.value();
        return Parcel.OVERHEAD + (value == null ? 0 : value.length);
    }

    ProducerRecord<byte[], byte[]> toRecord() {
        return new ProducerRecord<>(
                entry.topic(), entry.partition() < 0 ? null : entry.partition(), null, null, entry.value(), headers);
    }

    /** Tells the caller at once that the response does not fit its topic. */
    Delivery tooLarge() {
        Response failure =
                Response.failed("undeliverable-response", "The response is too large for the response topic");
        return new Delivery(
                new OutboxEntry(entry.topic(), entry.partition(), null),
                failure.describeIn(HeaderSets.copyOf(headers)),
                deadline,
                end);
    }
}
