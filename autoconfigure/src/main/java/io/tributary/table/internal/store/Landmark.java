package io.tributary.table.internal.store;

import io.tributary.internal.Digests;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The last record that a store has read from a partition. A log that was cut back and written again has another in its place. */
public record Landmark(long offset, long digest) {

    public static Landmark of(ConsumerRecord<byte[], byte[]> record) {
        return new Landmark(
                record.offset(),
                Digests.then(Digests.then(record.timestamp(), Digests.of(record.key())), Digests.of(record.value())));
    }
}
