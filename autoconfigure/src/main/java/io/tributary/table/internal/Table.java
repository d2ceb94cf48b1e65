package io.tributary.table.internal;

import io.tributary.internal.Digests;
import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.serde.internal.RowCodec;
import io.tributary.serde.internal.TableKeys;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.internal.cache.CacheBudget;
import io.tributary.table.internal.cache.RowCache;
import io.tributary.table.internal.follow.FollowedTables;
import io.tributary.table.internal.follow.LookupSource;
import io.tributary.table.internal.follow.NotedLookups;
import io.tributary.table.internal.index.Index;
import io.tributary.table.internal.index.Indexes;
import io.tributary.table.internal.index.RowKeys;
import io.tributary.table.internal.index.Validity;
import io.tributary.table.internal.store.RowReading;
import io.tributary.table.internal.store.RowStore;
import io.tributary.table.internal.store.StoredRow;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** One topic's rows, and the typed views of them. */
public final class Table implements LookupSource {

    public static final int MOST_COUNTED = 20_000;

    private final TopicUse use;
    private final TopicSettings.Table settings;
    private final TableProgress progress;
    private final RowReading reading;
    private final CacheBudget caches;
    private final Indexes indexes;
    private final FollowedTables followed;
    private final int id;
    private final KafkaView kafkaView = new KafkaView(this);
    private final Map<String, Rows> views = new ConcurrentHashMap<>();
    private final List<Consumer<Bytes>> watchers = new CopyOnWriteArrayList<>();
    private volatile @Nullable RowStore loaded;
    private @Nullable ResolvableType keyType;

    Table(
            TopicUse use,
            TopicSettings.Table settings,
            RowReading reading,
            CacheBudget caches,
            Supplier<String> code,
            FollowedTables followed) {
        this.followed = followed;
        this.id = (int) Digests.of(use.topic());
        this.caches = caches;

        this.use = use;
        this.settings = settings;
        this.reading = reading;
        this.progress = new TableProgress(use.topic());
        this.indexes = new Indexes(
                use.topic(), reading, () -> caches.newCache(settings.cacheSize()), code, progress::working, followed);
    }

    @Override
    public String topic() {
        return use.topic();
    }

    @Override
    public int id() {
        return id;
    }

    @Override
    public long answer(byte[] key) {
        for (Rows view : views.values()) {
            RowCache.Entry cached = view.cached(key);
            if (cached != null) {
                return cached.digest();
            }
        }
        return Digests.of(read(Bytes.wrap(key)));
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

    /** Exact for a small table, whose estimate can be a multiple of its rows. */
    public long countedRows() {
        long estimate = rowCount();
        RowStore store = loaded;
        try {
            return store == null || estimate > MOST_COUNTED ? estimate : store.count();
        } catch (InvalidStateStoreException closedMeanwhile) {
            return 0;
        }
    }

    @Override
    public Finding explain(byte[] key) {
        byte[] stored = read(Bytes.wrap(key));
        return new Finding(
                topic(),
                String.valueOf(Text.shown(key)),
                stored == null
                        ? List.of()
                        : List.of(String.valueOf(
                                Text.shown(StoredRow.fromBytes(stored).value()))));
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
        String hint = reading.hint();
        return hint == null ? "" : ". Its topic " + hint;
    }

    /** Tells the watcher each key that is written, on the loader's thread, until the result is run. */
    public Runnable watch(Consumer<Bytes> watcher) {
        watchers.add(watcher);
        return () -> watchers.remove(watcher);
    }

    /** What to look up for a key's bytes. A user with no key type has the topic's own bytes, and any other the canonical form. */
    public @Nullable Bytes lookupKey(@Nullable TableKeys user, byte @Nullable [] key) {
        return key != null && reading.hasSpellings() && (user == null || user.matchByBytes())
                ? reading.canonicalOrSame(key)
                : Bytes.wrap(key);
    }

    public TopicUse use() {
        return use;
    }

    public TableProgress progress() {
        return progress;
    }

    public RowReading reading() {
        return reading;
    }

    public Index index(Rows view, RowKeys keys, @Nullable Validity validity) {
        return indexes.of(view.type(), view, keys, validity);
    }

    /** Comes before the first write to the store. */
    public void open(RowStore store) {
        loaded = null;
        indexes.open(store);
    }

    /** Makes the table answer from this store, which has loaded. */
    public void serve(RowStore store) {
        indexes.complete(store);
        views.values().forEach(Rows::clear);
        loaded = store;
        progress.changed();
        followed.reloaded();
    }

    /** It waits for no one, as the thread that writes may be stuck. */
    public void close() {
        loaded = null;
        indexes.close();
        progress.changed();
    }

    public KafkaView kafkaView() {
        return kafkaView;
    }

    public Indexes indexes() {
        return indexes;
    }

    /** Whether the table or one of its indexes is waiting for a dependency. */
    public boolean isBehind() {
        return progress.outage() != null || indexes.areBehind();
    }

    /** Stores one partition's records, and only then tells those who have cached or await their rows. */
    public void write(
            RowStore store, int partition, List<ConsumerRecord<byte[], byte[]>> records, long nextOffset, long now) {
        Set<Bytes> changed = indexes.write(store, partition, records, nextOffset, now);
        if (isLoaded()) {
            changed.forEach(this::changed);
        }
        progress.applied(partition, records.size(), nextOffset);
    }

    synchronized @Nullable ResolvableType keyType() {
        return keyType;
    }

    Collection<Rows> views() {
        return views.values();
    }

    Rows view(ResolvableType type, RowCodec codec) {
        if (codec.needsHeaders()) {
            reading.keepHeaders();
        }
        return views.computeIfAbsent(
                type.toString(), unused -> new Rows(this, type, codec, caches.newCache(settings.cacheSize())));
    }

    /** A key's type decides which keys are the same, so a table can have only one, beside raw bytes. */
    synchronized void expectKeys(ResolvableType type, TableKeys typed, String user) {
        if (keyType == null && type.toClass() != byte[].class) {
            keyType = type;
            RowStore store = loaded;
            if (store == null || typed.matchByBytes()) {
                reading.useKeys(typed);
            } else {
                indexes.rebuildAfter(store, () -> {
                    store.rekey(() -> reading.useKeys(typed));
                    views.values().forEach(Rows::clear);
                });
                followed.reloaded();
            }
        } else if (keyType != null && type.toClass() != byte[].class && !Types.same(keyType, type)) {
            throw new StartupException(
                    user + " looks up the table '" + topic() + "' with keys of type " + type + ", but " + use.user()
                            + " with " + keyType + ".",
                    "Use the topic's key type in both.");
        }
    }

    /** The {@link StoredRow} for a canonical key, or null. */
    byte @Nullable [] read(Bytes key) {
        try {
            return requireLoaded().read(key);
        } catch (InvalidStateStoreException ex) {
            throw notReady(ex);
        }
    }

    /** Tells the step that this thread works for, if that follows its lookups. */
    void note(Bytes key, long digest) {
        NotedLookups noted = followed.current();
        if (noted != null) {
            noted.add(this, key.get().clone(), digest);
        }
    }

    RowStore requireLoaded() {
        RowStore store = loaded;
        if (store == null) {
            throw notReady(null);
        }
        return store;
    }

    private void changed(Bytes key) {
        for (Rows view : views.values()) {
            view.invalidate(key);
        }
        for (Consumer<Bytes> watcher : watchers) {
            watcher.accept(key);
        }
        followed.changed(this, key.get());
    }

    private TableNotReadyException notReady(@Nullable Throwable cause) {
        return new TableNotReadyException(
                "The table '" + topic() + "' has not loaded yet, or Streams has stopped", cause);
    }
}
