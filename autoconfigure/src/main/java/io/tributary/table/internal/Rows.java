package io.tributary.table.internal;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.serde.internal.RowCodec;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.UnreadableRowException;
import io.tributary.table.internal.store.StoredRow;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** A table read as one type, through a cache. Misses are cached too. */
public final class Rows {

    private static final int BYTES_PER_WEIGHT = 512;
    private static final int ADMIT_ONE_IN = 16;
    private static final Object ABSENT = new Object();

    private final Table table;
    private final ResolvableType type;
    private final RowCodec codec;
    private final boolean shared;
    private final Cache<RowKey, @Nullable Object> cache;
    private final LongAdder lookups = new LongAdder();
    private final LongAdder loads = new LongAdder();
    private final LongAdder unreadable = new LongAdder();
    private volatile boolean full;

    Rows(Table table, ResolvableType type, RowCodec codec) {
        this.table = table;
        this.type = type;
        this.codec = codec;
        Class<?> rowClass = type.toClass();
        this.shared = requireNonNullElse(
                table.settings().shareRows(),
                rowClass.isRecord() || rowClass == String.class || ClassUtils.isPrimitiveWrapper(rowClass));
        this.cache = Caffeine.newBuilder()
                .maximumWeight(table.settings().cacheSize())
                .<RowKey, Object>weigher((key, row) -> 1 + key.weight / BYTES_PER_WEIGHT)
                .evictionListener((key, row, cause) -> full = true)
                .executor(Runnable::run)
                .build();
    }

    /** The row for a canonical key, or null. Throws {@link UnreadableRowException} and {@link TableNotReadyException}. */
    public @Nullable Object find(Bytes key) {
        return find(key, true);
    }

    /** The same, for a row that is expected to arrive. A miss is not cached, where it would crowd out rows. */
    public @Nullable Object findAwaited(Bytes key) {
        return find(key, false);
    }

    private @Nullable Object find(Bytes key, boolean keepMiss) {
        table.requireLoaded();
        lookups.increment();
        RowKey cacheKey = new RowKey(key.get());
        Object row = cache.getIfPresent(cacheKey);
        if (row == null) {
            row = miss(cacheKey, key, keepMiss);
        }
        if (row instanceof Undecoded undecoded) {
            row = decode(undecoded.bytes().clone());
            if (shared && !(row instanceof Unreadable)) {
                cache.invalidate(cacheKey); // the failure has passed, so the next lookup can keep the row
            }
        }
        if (row instanceof Unreadable failure) {
            unreadable.increment();
            throw new UnreadableRowException(
                    "A row of the table '" + table.topic() + "' is not a readable " + type + ": "
                            + Text.cause(failure.cause()),
                    failure.cause());
        }
        return row == ABSENT ? null : row;
    }

    /** Goes past the cache, which has no versions. A deleted row has none either, so that is known only of a table that is current. */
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
        invalidate(key);
        return find(key);
    }

    private boolean reached(Bytes key, long version, boolean ifAbsent) {
        byte[] stored = table.read(key);
        Headers headers = stored == null ? null : StoredRow.fromBytes(stored).headers();
        return stored == null ? ifAbsent : headers != null && HeaderSets.number(headers, HeaderSets.VERSION) >= version;
    }

    public Table table() {
        return table;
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

    void invalidate(Bytes key) {
        cache.invalidate(new RowKey(key.get()));
    }

    void clear() {
        cache.invalidateAll();
        full = false;
    }

    /**
     * Evicting a row costs about as much as a cache hit saves, so a full cache admits only one miss in sixteen. A row that
     * is asked for often still gets in soon.
     */
    private Object miss(RowKey cacheKey, Bytes key, boolean keepMiss) {
        if (full && ThreadLocalRandom.current().nextInt(ADMIT_ONE_IN) != 0) {
            return load(cacheKey, key);
        }
        // Loading under the cache's lock makes an invalidation wait for it. With get and then put, a stale row could
        // stay.
        Object kept = cache.get(cacheKey, unused -> {
            Object row = load(cacheKey, key);
            return row != ABSENT || keepMiss ? row : null;
        });
        return requireNonNullElse(kept, ABSENT);
    }

    private Object load(RowKey cacheKey, Bytes key) {
        loads.increment();
        byte[] bytes = table.read(key);
        cacheKey.weight = key.get().length + (bytes == null ? 0 : bytes.length);
        if (bytes == null) {
            return ABSENT;
        }
        // A failure is not kept, since it may be the deserializer's and not the row's.
        Object row = shared ? decode(bytes) : null;
        return row == null || row instanceof Unreadable ? new Undecoded(bytes) : row;
    }

    private Object decode(byte[] bytes) {
        try {
            StoredRow row = StoredRow.fromBytes(bytes);
            return requireNonNullElse(codec.decode(row.value(), row.headers()), ABSENT);
        } catch (Exception | StackOverflowError | AssertionError ex) {
            return new Unreadable(ex);
        }
    }

    private record Undecoded(byte[] bytes) {}

    private record Unreadable(Throwable cause) {}
}
