package io.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.internal.HeaderSets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A record as text. */
public record Message(String key, String value, long timestamp, Headers headers) {

    public static Message of(ConsumerRecord<byte[], byte[]> record) {
        return new Message(text(record.key()), text(record.value()), record.timestamp(), record.headers());
    }

    public static ProducerRecord<byte[], byte[]> record(String topic, String key, String value, String... headers) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, bytes(key), bytes(value));
        for (int index = 0; index < headers.length; index += 2) {
            record.headers().add(headers[index], bytes(headers[index + 1]));
        }
        return record;
    }

    /** The last value of each key, tombstones included. */
    public static Map<String, String> latest(List<Message> messages) {
        Map<String, String> table = new HashMap<>();
        messages.forEach(message -> table.put(message.key(), message.value()));
        return table;
    }

    public static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    public static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    public String header(String name) {
        return HeaderSets.text(headers, name);
    }

    public String reason() {
        return header(DeadLetterHeaders.REASON);
    }

    public JsonNode json() {
        return JsonMapper.shared().readTree(value);
    }

    /** As {@code key=value}. */
    public String pair() {
        return key + "=" + value;
    }
}
