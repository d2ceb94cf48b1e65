package io.tributary.table.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.serde.internal.Codec;
import io.tributary.table.TableNotReadyException;
import io.tributary.topology.internal.config.ConfiguredStreams;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** One topic's GlobalKTable, and the typed views of it. */
public final class Table {

    private final TopicUse use;
    private final TopicSettings.Table settings;
    private final TableProgress progress;
    private final Map<String, Rows> views = new ConcurrentHashMap<>();
    private final List<Consumer<Bytes>> watchers = new CopyOnWriteArrayList<>();
    private volatile @Nullable KeyValueStore<Bytes, byte[]> store;
    private @Nullable ResolvableType keyType;

    Table(TopicUse use, TopicSettings.Table settings) {
        this.use = use;
        this.settings = settings;
        this.progress = new TableProgress(use.topic());
    }

    public String topic() {
        return use.topic();
    }

    public boolean isLoaded() {
        return store != null;
    }

    /** Exact in memory; RocksDB gives an estimate. */
    public long rowCount() {
        KeyValueStore<Bytes, byte[]> current = store;
        try {
            return current == null ? 0 : current.approximateNumEntries();
        } catch (InvalidStateStoreException closedMeanwhile) {
            return 0;
        }
    }

    public List<String> rowTypes() {
        return views.keySet().stream().sorted().toList();
    }

    /** One count, over all the types that the table is read as. */
    public long sum(ToLongFunction<Rows> count) {
        return views.values().stream().mapToLong(count).sum();
    }

    /** Not a number before the first lookup. */
    public double cacheHitRatio() {
        return 1 - (double) sum(Rows::loads) / sum(Rows::lookups);
    }

    public TopicSettings.Table settings() {
        return settings;
    }

    /** Tells the watcher each key that is written, on the global thread, until the result is run. */
    public Runnable watch(Consumer<Bytes> watcher) {
        watchers.add(watcher);
        return () -> watchers.remove(watcher);
    }

    TopicUse use() {
        return use;
    }

    TableProgress progress() {
        return progress;
    }

    Rows view(ResolvableType type, Codec codec) {
        return views.computeIfAbsent(type.toString(), unused -> new Rows(this, type, codec));
    }

    /** Lookups compare bytes, so with two key types one user would only ever miss. */
    synchronized void expectKeys(ResolvableType type, String user) {
        if (keyType == null && type.toClass() != byte[].class) {
            keyType = type;
        } else if (keyType != null && type.toClass() != byte[].class && !Types.same(keyType, type)) {
            throw new StartupException(
                    user + " looks up the table '" + topic() + "' with keys of type " + type + ", but " + use.user()
                            + " with " + keyType + ".",
                    "Use the topic's key type in both.");
        }
    }

    void addTo(StreamsBuilder builder, ConfiguredStreams streams) {
        String name = "table_" + topic();
        KeyValueBytesStoreSupplier kafkas = settings.store() == TopicSettings.Store.MEMORY
                ? Stores.inMemoryKeyValueStore(name)
                : Stores.persistentTimestampedKeyValueStore(name);
        builder.globalTable(
                topic(),
                streams.consumed(name, Serdes.ByteArray(), Serdes.ByteArray()),
                Materialized.<byte[], byte[]>as(TableStore.supplier(kafkas, this))
                        .withCachingDisabled());
    }

    /** The row's bytes, without the timestamp that Kafka stores before them. */
    byte @Nullable [] read(Bytes key) {
        try {
            byte[] stamped = requireLoaded().get(key);
            return stamped == null ? null : Arrays.copyOfRange(stamped, Long.BYTES, stamped.length);
        } catch (InvalidStateStoreException ex) {
            throw notReady(ex);
        }
    }

    KeyValueStore<Bytes, byte[]> requireLoaded() {
        KeyValueStore<Bytes, byte[]> current = store;
        if (current == null) {
            throw notReady(null);
        }
        return current;
    }

    @SuppressWarnings("ReferenceEquality")
    void loaded(KeyValueStore<Bytes, byte[]> restored) {
        if (store != restored) {
            views.values().forEach(Rows::clear);
            progress.restored();
            store = restored;
            progress.loaded();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    void closed(KeyValueStore<Bytes, byte[]> closing) {
        if (store == closing) {
            store = null;
        }
    }

    void changed(Bytes key) {
        for (Rows view : views.values()) {
            view.invalidate(key);
        }
        for (Consumer<Bytes> watcher : watchers) {
            watcher.accept(key);
        }
    }

    private TableNotReadyException notReady(@Nullable Throwable cause) {
        return new TableNotReadyException(
                "The table '" + topic() + "' has not loaded yet, or Streams has stopped", cause);
    }
}
