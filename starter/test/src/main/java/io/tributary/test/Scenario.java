package io.tributary.test;

import io.tributary.deadletter.DeadLetter;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Sends records to an application's steps, and reads what they write. It is a bean, and starts each test with empty topics,
 * tables and stores. Types and serdes are those of the steps, and a topic or type that they do not have is refused.
 *
 * <p>A test fails if it ends with open dead letters that it has not looked at.
 */
public interface Scenario {
    /** Sends a record to a stream or a table, and returns when all that follows from it has settled. A null value is a delete. */
    default Scenario send(String topic, @Nullable Object key, @Nullable Object value) {
        return send(new ProducerRecord<>(topic, key, value));
    }

    /** As {@link #send(String, Object, Object)}, with the record's timestamp and headers. */
    Scenario send(ProducerRecord<?, ?> record);

    /** As {@link #send(String, Object, Object)}, but writes both texts as they are, in UTF-8. */
    Scenario sendRaw(String topic, @Nullable String key, @Nullable String value);

    /** Every value that the topic has had in this test, with null for a delete. */
    <V> List<V> values(String topic, Class<V> type);

    /** Every record that the topic has had in this test. */
    <K, V> List<ConsumerRecord<K, V>> records(String topic, Class<K> keyType, Class<V> valueType);

    /** Every value that the topic has had in this test, as UTF-8. */
    List<@Nullable String> texts(String topic);

    /** Lets time pass for deadlines, retries, outages, intervals and the timeouts of commands. Only on a broker does it really wait. */
    Scenario advance(Duration time);

    /** The open dead letters, oldest first. */
    List<DeadLetter> deadLetters();
}
