package io.tributary.runtime.internal.records;

import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;

/** Gives Kafka a store of Tributary's own making. */
public record CustomStoreSupplier(String name, String metricsScope, Supplier<KeyValueStore<Bytes, byte[]>> stores)
        implements KeyValueBytesStoreSupplier {

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
        return stores.get();
    }
}
