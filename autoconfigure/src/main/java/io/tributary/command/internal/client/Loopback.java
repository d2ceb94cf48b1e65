package io.tributary.command.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.internal.cluster.TopicRecords;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Takes the place of a client's connection in a test without a broker. */
public record Loopback(TopicRecords topics, PendingCalls calls, ResponseProperties responses) {
    public static final String RESPONSE_TOPIC = "tributary.responses.test";

    /** Answers a call, if the record of the outbox is for it. */
    public void deliver(ConsumerRecord<byte[], byte[]> fromOutbox) {
        OutboxEntry entry = OutboxEntry.fromBytes(fromOutbox.value());
        if (entry.topic().equals(RESPONSE_TOPIC)) {
            calls.answer(fromOutbox.headers(), entry.value());
        }
    }

    /** Ends the calls whose timeout this much more time uses up. */
    public void elapse(Duration time) {
        calls.forEach(call -> call.elapse(time));
    }

    public void giveUpAll() {
        calls.giveUpAll("the test has ended");
    }

    void submit(Call call, @Nullable ProducerRecord<byte[], byte[]> command) {
        byte[] correlation = call.correlation().getBytes(UTF_8);
        byte[] address = RESPONSE_TOPIC.getBytes(UTF_8);
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        if (responses.isMapping()) {
            records.add(new ProducerRecord<>(responses.mappingTopic(), correlation, address));
        } else {
            requireNonNull(command)
                    .headers()
                    .add(responses.headers().replyTopic(), address)
                    .add(responses.headers().correlationId(), correlation);
        }
        if (command != null) {
            records.add(command);
        }
        if (call.handOver()) {
            topics.write(records);
        }
    }
}
