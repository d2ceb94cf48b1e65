package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tributary.internal.Text;
import io.tributary.serde.internal.Codec;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.UnreadableRowException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** A table read as one type, through a cache. Misses are cached too. */
public final class Rows {

    private static final int BYTES_PER_WEIGHT = 512;
    private static final Object ABSENT = new Object();

    private final Table table;
    private final ResolvableType type;
    private final Codec codec;
    private final boolean shared;
    private final Cache<Bytes, Cached> cache;
    private final Function<Bytes, Cached> loader = this::load;
    private final LongAdder lookups = new LongAdder();
    private final LongAdder loads = new LongAdder();
    private final LongAdder unreadable = new LongAdder();

    Rows(Table table, ResolvableType type, Codec codec) {
        this.table = table;
        this.type = type;
        this.codec = codec;
        Class<?> rowClass = type.toClass();
        this.shared = requireNonNullElse(
                table.settings().shareRows(),
                rowClass.isRecord() || rowClass == String.class || ClassUtils.isPrimitiveWrapper(rowClass));
        this.cache = Caffeine.newBuilder()
                .maximumWeight(table.settings().cacheSize())
                .<Bytes, Cached>weigher((key, cached) -> 1 + (key.get().length + cached.size()) / BYTES_PER_WEIGHT)
                .executor(Runnable::run)
                .build();
    }

    /** The row, or null. Throws {@link UnreadableRowException} and {@link TableNotReadyException}. */
    public @Nullable Object find(Bytes key) {
        table.requireLoaded();
        lookups.increment();
        // Only a load inside the cache's own lock cannot overtake an invalidation and stay stale.
        Object row = requireNonNull(cache.get(key, loader)).row();
        if (row instanceof Undecoded undecoded) {
            row = decode(undecoded.bytes().clone());
            if (shared && !(row instanceof Unreadable)) {
                cache.invalidate(key); // the failure has passed, so the next lookup can keep the row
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
        cache.invalidate(key);
    }

    void clear() {
        cache.invalidateAll();
    }

    private Cached load(Bytes key) {
        loads.increment();
        byte[] bytes = table.read(key);
        if (bytes == null) {
            return new Cached(ABSENT, 0);
        }
        // A failure is not kept, since it may be the deserializer's and not the row's.
        Object row = shared ? decode(bytes) : null;
        return new Cached(row == null || row instanceof Unreadable ? new Undecoded(bytes) : row, bytes.length);
    }

    private Object decode(byte[] bytes) {
        try {
            return requireNonNullElse(codec.decode(bytes), ABSENT);
        } catch (Exception | StackOverflowError | AssertionError ex) {
            return new Unreadable(ex);
        }
    }

    private record Cached(Object row, int size) {}

    private record Undecoded(byte[] bytes) {}

    private record Unreadable(Throwable cause) {}
}
