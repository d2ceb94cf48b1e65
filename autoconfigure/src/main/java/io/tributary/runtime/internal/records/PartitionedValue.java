package io.tributary.runtime.internal.records;

import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Produced;

/**
 * A value for a sink that chooses its partition.
 *
 * @param slot the partition, or what is left of it in a topic that has fewer
 */
public record PartitionedValue(int slot, byte[] value) {

    /** For a sink whose values are all of this kind. */
    @SuppressWarnings("removal") // Kafka deprecates the one method that a partitioner must implement
    public static Produced<byte[], Object> produced(String node) {
        Serde<Object> values =
                Serdes.serdeFrom((topic, value) -> ((PartitionedValue) value).value(), (topic, bytes) -> bytes);
        return Produced.<byte[], Object>with(
                        Serdes.ByteArray(),
                        values,
                        (topic, key, value, partitions) ->
                                Optional.of(Set.of(((PartitionedValue) value).slot() % partitions)))
                .withName(node);
    }
}
