package io.tributary.test.internal;

import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What runs the steps of a scenario. */
interface Engine {
    void begin();

    /** Returns when all that follows from the record has settled. */
    void send(ProducerRecord<byte[], byte[]> record);

    void advance(Duration time);

    /** Every record of the topic so far, once all has settled. */
    List<ConsumerRecord<byte[], byte[]>> recordsOf(String topic);

    void end();
}
