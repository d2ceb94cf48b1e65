package io.tributary.runtime.internal.records;

import io.tributary.internal.MemoryBudget;
import io.tributary.internal.cluster.TopicLimits;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.config.ConfiguredStreams;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/**
 * Makes the stores of steps and features.
 *
 * @param onDisk gives the store of that name where one on disk is wanted
 */
public record LoggedStores(
        TopicLimits limits, MemoryBudget memory, Function<String, KeyValueBytesStoreSupplier> onDisk) {

    /** Short segments let the changelog of a store that much passes through be compacted soon. Confluent Cloud takes none shorter. */
    private static final Map<String, String> SHORT_SEGMENTS =
            Map.of(TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(50 << 20));

    public LoggedStore create(String name, State.Medium medium, ConfiguredStreams streams) {
        StoreBuilder<?> builder = switch (medium) {
            case DISK -> of(onDisk.apply(name));
            case CACHED_DISK -> of(onDisk.apply(name)).withCachingEnabled();
            case MEMORY -> of(Stores.inMemoryKeyValueStore(name));
            case MEMORY_THEN_DISK ->
                of(SpillingStore.supplier(name, memory))
                        .withLoggingEnabled(
                                streams.internalTopicConfig().containsKey(TopicConfig.SEGMENT_BYTES_CONFIG)
                                        ? Map.of()
                                        : SHORT_SEGMENTS);
            case REPARTITION -> throw new IllegalArgumentException(name + " is no store");
        };
        return new LoggedStore(
                name, limits.expectInternal(streams.internalTopic(name + "-changelog")), limits, builder);
    }

    private static StoreBuilder<?> of(KeyValueBytesStoreSupplier supplier) {
        return Stores.keyValueStoreBuilder(supplier, Serdes.ByteArray(), Serdes.ByteArray());
    }
}
