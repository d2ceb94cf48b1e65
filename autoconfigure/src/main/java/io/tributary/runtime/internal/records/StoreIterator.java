package io.tributary.runtime.internal.records;

import java.util.Iterator;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/** Kafka's kind of iterator, over entries that hold nothing open. */
public final class StoreIterator implements KeyValueIterator<Bytes, byte[]> {

    private final Iterator<KeyValue<Bytes, byte[]>> entries;
    private @Nullable KeyValue<Bytes, byte[]> peeked;

    public StoreIterator(Iterator<KeyValue<Bytes, byte[]>> entries) {
        this.entries = entries;
    }

    @Override
    public boolean hasNext() {
        return peeked != null || entries.hasNext();
    }

    @Override
    public KeyValue<Bytes, byte[]> next() {
        KeyValue<Bytes, byte[]> next = peeked != null ? peeked : entries.next();
        peeked = null;
        return next;
    }

    @Override
    public Bytes peekNextKey() {
        KeyValue<Bytes, byte[]> next = next();
        peeked = next;
        return next.key;
    }

    @Override
    public void close() {}
}
