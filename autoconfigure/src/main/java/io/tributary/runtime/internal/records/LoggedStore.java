package io.tributary.runtime.internal.records;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.cluster.TopicLimit;
import io.tributary.internal.cluster.TopicLimits;
import io.tributary.plan.internal.config.ConfiguredStreams;
import java.util.Map;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** A store of bytes and its changelog topic, whose limits apply to whatever is put into the store. */
public record LoggedStore(String name, String changelog, TopicLimits limits, boolean mayUseDisk) {
    public static LoggedStore named(String name, ConfiguredStreams streams, TopicLimits limits) {
        return new LoggedStore(
                name,
                limits.expectInternal(streams.internalTopic(name + "-changelog")),
                limits,
                !streams.keepsStoresInMemory());
    }

    public StoreBuilder<?> onDisk() {
        return !mayUseDisk
                ? inMemory()
                : Stores.keyValueStoreBuilder(
                        Stores.persistentKeyValueStore(name), Serdes.ByteArray(), Serdes.ByteArray());
    }

    public StoreBuilder<?> inMemory() {
        return Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(name), Serdes.ByteArray(), Serdes.ByteArray());
    }

    /** For a store that stays small while much passes through it. Short segments let the changelog be compacted soon. */
    public StoreBuilder<?> passedThrough() {
        return inMemory().withLoggingEnabled(Map.of(TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(16 << 20)));
    }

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
