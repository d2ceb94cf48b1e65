package io.tributary.kafka.internal;

import java.time.Duration;
import org.apache.kafka.clients.consumer.ConsumerRecords;

/** Decides, for one stream thread, which records a poll gives to Streams. */
public interface Pacer {

    ConsumerRecords<byte[], byte[]> poll(FetchedRecords fetched, Duration timeout);

    /** The thread has waited this long for a part of a commit. */
    void committed(long nanos);

    /** With false, it may have committed all the same. */
    void transactionEnded(boolean hasCommitted);

    /** Tasks may have closed. */
    void reassigned();
}
