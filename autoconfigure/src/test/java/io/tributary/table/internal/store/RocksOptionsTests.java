package io.tributary.table.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.testing.App;
import io.tributary.testing.Scratch;
import io.tributary.testing.Shop;
import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.junit.jupiter.api.Test;
import org.rocksdb.Cache;
import org.rocksdb.Options;
import org.springframework.test.util.ReflectionTestUtils;

class RocksOptionsTests {

    @Test
    void rowsAreCachedUnlessTheUserSetsUpRocksDb() {
        assertThat(rowCacheOf(App.offline(Shop.class))).isNotNull();
        assertThat(rowCacheOf(App.offline(Shop.class).streams("rocksdb.config.setter=" + Own.class.getName())))
                .isNull();
    }

    private static Cache rowCacheOf(App app) {
        try (app;
                RocksStorage storage = new RocksStorage(
                        Scratch.directory(),
                        "table_rows",
                        app.start().bean(ConfiguredStreams.class).values())) {
            return ((Options) ReflectionTestUtils.getField(storage, "options")).rowCache();
        }
    }

    public static final class Own implements RocksDBConfigSetter {
        @Override
        public void setConfig(String store, Options options, Map<String, Object> settings) {}

        @Override
        public void close(String store, Options options) {}
    }
}
