package io.tributary.plan.internal.config;

import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Options;

/** Many keys that some stores are asked for are new. Filters spare those the search of RocksDB's write buffer, and of its oldest files. */
public final class NewKeyStores implements RocksDBConfigSetter {

    private static final List<String> SUFFIXES = List.of(".seen", ".values", ".commands", ".states");

    /** The application's own {@code rocksdb.config.setter} among Streams' parsed settings, or null. */
    public static @Nullable Class<?> replacementIn(Map<String, Object> settings) {
        return settings.get(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG) instanceof Class<?> type
                        && type != NewKeyStores.class
                ? type
                : null;
    }

    @Override
    public void setConfig(String store, Options options, Map<String, Object> settings) {
        if (SUFFIXES.stream().anyMatch(store::endsWith)) {
            options.setMemtablePrefixBloomSizeRatio(0.02);
            options.setMemtableWholeKeyFiltering(true);
            options.setOptimizeFiltersForHits(false);
        }
    }

    @Override
    public void close(String store, Options options) {}
}
