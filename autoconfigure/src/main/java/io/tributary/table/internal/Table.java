package io.tributary.table.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.RowCodec;
import io.tributary.serde.internal.TableKeys;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.internal.store.RowStore;
import io.tributary.table.internal.store.StoredRow;
import io.tributary.topology.internal.config.ConfiguredStreams;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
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
    private final TopicWarnings warnings;
    private final Consumer<byte @Nullable []> keyless;
    private final Map<String, Rows> views = new ConcurrentHashMap<>();
    private final List<Consumer<Bytes>> watchers = new CopyOnWriteArrayList<>();
    private volatile @Nullable RowStore opened;
    private volatile @Nullable RowStore loaded;
    private volatile @Nullable TableKeys keys;
    private volatile boolean needsHeaders;
    private @Nullable ResolvableType keyType;

    Table(TopicUse use, TopicSettings.Table settings, Codecs codecs) {
        this.use = use;
        this.settings = settings;
        this.progress = new TableProgress(use.topic());
        this.warnings = codecs.warnings(use.topic());
        this.keyless = codecs.keylessRows(use.topic());
    }

    public String topic() {
        return use.topic();
    }

    public boolean isLoaded() {
        return loaded != null;
    }

    /** Exact in memory; RocksDB gives an estimate. */
    public long rowCount() {
        RowStore store = loaded;
        try {
            return store == null ? 0 : store.size();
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

    /** What to add to the message of a miss, if the topic's keys may be its cause. */
    public String missHint() {
        RowStore store = loaded;
        String hint = store == null ? null : store.hint();
        return hint == null ? "" : ". Its topic " + hint;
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

    @Nullable
    TableKeys keys() {
        return keys;
    }

    Rows view(ResolvableType type, RowCodec codec) {
        if (codec.needsHeaders()) {
            needsHeaders = true;
        }
        return views.computeIfAbsent(type.toString(), unused -> new Rows(this, type, codec));
    }

    /** A key's type decides which keys are the same, so a table can have only one, beside raw bytes. */
    synchronized void expectKeys(ResolvableType type, TableKeys typed, String user) {
        if (keyType == null && type.toClass() != byte[].class) {
            keyType = type;
            keys = typed;
            if (!typed.matchByBytes() && !typed.isJson()) {
                needsHeaders = true;
            }
            RowStore store = loaded;
            if (store != null) {
                store.useKeys(typed);
                views.values().forEach(Rows::clear);
            }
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

    /** The {@link StoredRow} for a canonical key, or null. */
    byte @Nullable [] read(Bytes key) {
        try {
            return requireLoaded().read(key);
        } catch (InvalidStateStoreException ex) {
            throw notReady(ex);
        }
    }

    RowStore requireLoaded() {
        RowStore store = loaded;
        if (store == null) {
            throw notReady(null);
        }
        return store;
    }

    RowStore open(KeyValueStore<Bytes, byte[]> kafkas) {
        RowStore store = new RowStore(kafkas, warnings, () -> needsHeaders);
        opened = store;
        return store;
    }

    /** Sees each poll's records before Kafka applies them, and returns those that it is to apply. */
    List<ConsumerRecord<byte[], byte[]>> fetched(
            int partition, List<ConsumerRecord<byte[], byte[]>> records, long nextOffset) {
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (record.key() == null) {
                keyless.accept(record.value());
            }
        }
        progress.fetched(partition, records, nextOffset);
        RowStore store = opened;
        if (store == null || isLoaded()) {
            return records;
        }
        store.useKeys(keys);
        return store.restore(records);
    }

    void loaded(RowStore restored) {
        if (!restored.equals(loaded)) {
            restored.useKeys(keys);
            restored.restored();
            views.values().forEach(Rows::clear);
            progress.restored();
            loaded = restored;
            progress.loaded();
        }
    }

    void closed(RowStore closing) {
        if (closing.equals(loaded)) {
            loaded = null;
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
