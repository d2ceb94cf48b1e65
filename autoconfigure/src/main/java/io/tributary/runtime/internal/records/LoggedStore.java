package io.tributary.runtime.internal.records;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.cluster.TopicLimit;
import io.tributary.internal.cluster.TopicLimits;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;

/** A store of bytes and its changelog topic, whose limits apply to whatever is put into the store. */
public record LoggedStore(String name, String changelog, TopicLimits limits, StoreBuilder<?> builder) {

    /** The task's instance of the store. */
    public KeyValueStore<byte[], byte[]> in(ProcessingContext context) {
        return context.getStateStore(name);
    }

    public TopicLimit limit() {
        return limits.of(changelog);
    }

    /** The value, if the changelog will accept it under that key, or else an exception. */
    public byte[] checked(byte[] key, byte[] value) {
        limit().check(changelog, key, value, HeaderSets.empty());
        return value;
    }
}
