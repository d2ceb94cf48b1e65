package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.Digests;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.serde.internal.RowCodec;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.UnreadableRowException;
import io.tributary.table.internal.cache.RowCache;
import io.tributary.table.internal.index.IndexedRows;
import io.tributary.table.internal.store.StoredRow;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** A table read as one type, through a cache. Misses are cached too. */
public final class Rows implements IndexedRows {
    private static final Object ABSENT = new Object();

    private final Table table;
    private final ResolvableType type;
    private final RowCodec codec;
    private final boolean shared;
    private final RowCache cache;
    private final LongAdder lookups = new LongAdder();
    private final LongAdder loads = new LongAdder();
    private final LongAdder unreadable = new LongAdder();

    Rows(Table table, ResolvableType type, RowCodec codec, RowCache cache) {
        this.table = table;
        this.type = type;
        this.codec = codec;
        this.cache = cache;
        Class<?> rowClass = type.toClass();
        this.shared = requireNonNullElse(
                table.settings().shareRows(),
                rowClass.isRecord() || rowClass == String.class || ClassUtils.isPrimitiveWrapper(rowClass));
    }

    /** The row for a canonical key, or null. Throws {@link UnreadableRowException} and {@link TableNotReadyException}. */
    public @Nullable Object find(Bytes key) {
        return find(key, true);
    }

    /** The same, for a row that is expected to arrive. A miss is not cached, where it would crowd out rows. */
    public @Nullable Object findAwaited(Bytes key) {
        return find(key, false);
    }

    public Table table() {
        return table;
    }

    public ResolvableType type() {
        return type;
    }

    public long lookups() {
        return lookups.sum();
    }

    /** Lookups that went to the store. */
    public long loads() {
        return loads.sum();
    }

    /** Lookups that met an unreadable row. */
    public long unreadable() {
        return unreadable.sum();
    }

    @Override
    public void beginLookup() {
        table.requireLoaded();
        lookups.increment();
    }

    @Override
    public boolean areShared() {
        return shared;
    }

    @Override
    public void countLoad() {
        loads.increment();
    }

    @Override
    public @Nullable Decoded read(byte[] key) {
        byte[] stored = table.read(Bytes.wrap(key));
        Object row = stored == null ? null : decodeOrFail(shared ? stored : stored.clone());
        return row == null ? null : new Decoded(row, Digests.of(stored));
    }

    @Override
    public @Nullable Object decode(byte[] stored) {
        StoredRow row = StoredRow.fromBytes(stored);
        return codec.decode(row.value(), row.headers());
    }

    /** A deleted row has no version, so that it is deleted is known only of a table that is current. */
    @Nullable
    Object awaitVersion(Bytes key, long version, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        if (!table.progress().await(deadline, () -> table.isLoaded() && reached(key, version, true))) {
            throw new TableNotReadyException(
                    "The table '" + table.topic() + "' did not show version " + version + " within "
                            + timeout.toMillis() + " ms",
                    null);
        }
        if (!reached(key, version, false)) {
            table.progress().awaitCurrent(deadline.remaining(), table::isLoaded);
        }
        invalidate(key); // the loader may not have got to that yet
        return find(key);
    }

    /** For a row that Kafka's own join has read from the store. */
    @Nullable
    Object lookedUp(byte[] stored) {
        lookups.increment();
        countLoad();
        return decodeOrFail(stored);
    }

    RowCache.@Nullable Entry cached(byte[] key) {
        return cache.find(key);
    }

    void invalidate(Bytes key) {
        cache.invalidate(key.get());
    }

    void clear() {
        cache.clear();
    }

    private @Nullable Object find(Bytes key, boolean keepMiss) {
        beginLookup();
        RowCache.Entry cached = cache.find(key.get());
        if (cached == null) {
            return load(key, keepMiss);
        }
        table.note(key, cached.digest());
        Object row = cached.value();
        return row == ABSENT
                ? null
                : row instanceof Unshared unshared
                        ? decodeOrFail(unshared.stored().clone())
                        : row;
    }

    /** A failure is not kept, since it may be the deserializer's and not the row's. */
    private @Nullable Object load(Bytes key, boolean keepMiss) {
        countLoad();
        long stamp = cache.stamp();
        byte[] stored = table.read(key);
        long digest = Digests.of(stored);
        table.note(key, digest);
        Object row = stored == null ? null : decodeOrFail(shared ? stored : stored.clone());
        if (row != null || keepMiss) {
            cache.offer(
                    key.get(),
                    row == null ? ABSENT : shared ? row : new Unshared(requireNonNull(stored)),
                    digest,
                    key.get().length + (stored == null ? 0 : stored.length),
                    stamp);
        }
        return row;
    }

    private @Nullable Object decodeOrFail(byte[] stored) {
        try {
            return decode(stored);
        } catch (Exception | StackOverflowError | AssertionError ex) {
            unreadable.increment();
            throw new UnreadableRowException(
                    "A row of the table '" + table.topic() + "' is not a readable " + type + ": " + Text.cause(ex), ex);
        }
    }

    private boolean reached(Bytes key, long version, boolean ifAbsent) {
        byte[] stored = table.read(key);
        Headers headers = stored == null ? null : StoredRow.fromBytes(stored).headers();
        return stored == null ? ifAbsent : headers != null && HeaderSets.number(headers, HeaderSets.VERSION) >= version;
    }

    /** A row that is decoded for each lookup. */
    private record Unshared(byte[] stored) {}
}
