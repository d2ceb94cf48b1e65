package io.tributary.internal.cluster;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Reads committed records and writes records, outside Streams. A test without a broker has another. */
public interface TopicRecords {
    /** Changes if the topic is created anew. Null if it does not exist. */
    @Nullable
    String identity(String topic);

    /** The first offset of each partition. */
    Map<Integer, Long> starts(String topic);

    /** The offset after the last committed record of each partition. */
    Map<Integer, Long> ends(String topic);

    /** How far a consumer group has committed. Without a broker, whatever is written has been read. */
    default Map<Integer, Long> committed(String group, String topic) {
        return ends(topic);
    }

    /** Visits what the topic has now, until the visitor returns false. The offsets say where to go on, and are moved along. */
    void scan(String topic, Map<Integer, Long> offsets, Predicate<ConsumerRecord<byte[], byte[]>> visitor);

    /** Those records at these ascending offsets that still exist. */
    List<ConsumerRecord<byte[], byte[]>> read(String topic, int partition, List<Long> offsets);

    /** Returns when all are written. */
    void write(List<ProducerRecord<byte[], byte[]>> records);
}
