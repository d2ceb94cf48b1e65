package io.tributary.table.internal.index;

import static java.util.Objects.requireNonNull;

import io.tributary.table.TableNotReadyException;
import io.tributary.table.internal.cache.RowCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.StampedLock;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * One index of one table. The cache has all versions of a key together, so that a lookup sees them as of one moment.
 */
public final class Index {
    /** A key with more versions than this is looked up in the store each time. */
    private static final int MAX_CACHED = 4_096;

    private static final Version[] TOO_MANY = {};
    private static final Duration USUAL_PATIENCE = Duration.ofMinutes(1);

    private final IndexEntries entries;
    private final IndexedRows rows;
    private final RowCache cache;
    private final StampedLock lock;
    private final List<Consumer<Bytes>> watchers = new CopyOnWriteArrayList<>();
    /** Made for the first lookup by prefix. */
    private volatile @Nullable KeyFilter filter;

    /** Null until it has been opened or built. */
    private volatile @Nullable IndexStore store;

    private volatile long patienceMillis;
    private volatile boolean takesPrefixes;

    Index(IndexEntries entries, RowCache cache, StampedLock lock) {
        this.entries = entries;
        this.rows = entries.rows();
        this.cache = cache;
        this.lock = lock;
    }

    /** The rows that match, in the order of the table's keys. Throws as a lookup by key does. */
    public List<Object> find(Query query) {
        rows.beginLookup();
        if (query.longestPrefix() && filter == null) {
            makeFilter();
        }
        long stamp = lock.tryOptimisticRead();
        List<Object> found = search(query, false);
        if (found != null && lock.validate(stamp)) {
            return found;
        }
        stamp = lock.readLock();
        try {
            rows.countLoad();
            return requireNonNull(search(query, true));
        } finally {
            lock.unlockRead(stamp);
        }
    }

    /** Tells the watcher each key that gains a row, on the loader's thread, until the result is run. */
    public Runnable watch(Consumer<Bytes> watcher) {
        watchers.add(watcher);
        return () -> watchers.remove(watcher);
    }

    /** Declares a user that will ask for {@link #outage} with this limit. */
    public synchronized void waitAtMost(Duration maxOutage) {
        patienceMillis = Math.max(patienceMillis, patienceFor(maxOutage));
    }

    /** Makes it ready for lookups by prefix when it opens, and not at the first. */
    public void expectPrefixes() {
        takesPrefixes = true;
    }

    /** Why it lacks rows that a user with this max-outage should not yet do without, or null. */
    public @Nullable Throwable outage(long now, Duration maxOutage) {
        IndexStore open = store;
        return open == null ? null : open.failed.outage(now, patienceFor(maxOutage));
    }

    boolean isBehind() {
        IndexStore open = store;
        return open != null && open.failed.outage(System.currentTimeMillis(), Long.MAX_VALUE) != null;
    }

    private static long patienceFor(Duration maxOutage) {
        return (maxOutage.isZero() ? USUAL_PATIENCE : maxOutage).toMillis();
    }

    long patienceMillis() {
        return patienceMillis;
    }

    IndexEntries entries() {
        return entries;
    }

    @Nullable
    IndexStore store() {
        return store;
    }

    /** No lookup may be under way. */
    void open(@Nullable IndexStore opened) {
        store = opened;
        filter = null;
        cache.clear();
    }

    void prepare() {
        if (takesPrefixes) {
            makeFilter();
        }
    }

    /** Needs the write lock, under which the entries of these keys have just changed. */
    void changed(List<byte[]> keys) {
        KeyFilter known = filter;
        for (byte[] key : keys) {
            cache.invalidate(key);
            if (known != null) {
                known.add(key);
            }
        }
    }

    /** A row that goes can end an ambiguity or bring an earlier version back, so that is told too. */
    void announce(List<byte[]> keys) {
        watchers.forEach(watcher -> keys.forEach(key -> watcher.accept(Bytes.wrap(key))));
    }

    /** The read lock keeps the entries still, and lets other lookups go on. */
    private synchronized void makeFilter() {
        long stamp = lock.readLock();
        try {
            if (filter == null) {
                KeyFilter keys = new KeyFilter(requireNonNull(store).rows.size());
                scan(Version.ALWAYS, (position, value) -> {
                    keys.add(Version.keyIn(position));
                    return true;
                });
                filter = keys;
            }
        } finally {
            lock.unlockRead(stamp);
        }
    }

    /** Null if it would have to read a store, and may not. */
    private @Nullable List<Object> search(Query query, boolean mayLoad) {
        byte[] key = query.key();
        if (!query.longestPrefix()) {
            return searchKey(key, query, mayLoad);
        }
        KeyFilter keys = filter;
        if (keys == null) {
            throw new TableNotReadyException("The table is being loaded anew", null);
        }
        long[] hashes = new long[Math.min(key.length, keys.longest()) + 1];
        hashes[0] = KeyFilter.EMPTY;
        for (int length = 1; length < hashes.length; length++) {
            hashes[length] = KeyFilter.extend(hashes[length - 1], key[length - 1]);
        }
        for (int length = hashes.length - 1; length >= 0; length--) {
            List<Object> found =
                    keys.mayHave(hashes[length]) ? searchKey(Arrays.copyOf(key, length), query, mayLoad) : List.of();
            if (found == null || !found.isEmpty()) {
                return found;
            }
        }
        return List.of();
    }

    private @Nullable List<Object> searchKey(byte[] key, Query query, boolean mayLoad) {
        Object cached = cache.get(key);
        if (cached instanceof Only only) {
            return only.rows();
        }
        if (!mayLoad && (cached == null || cached == TOO_MANY)) {
            return null;
        }
        Version[] versions = cached != null ? (Version[]) cached : load(key);
        byte[] latest = Ordering.inverted(query.at());
        List<Version> candidates = versions == TOO_MANY ? seek(key, latest, query) : startingLast(versions, latest);
        List<Object> found = new ArrayList<>(1);
        for (Version version : candidates) {
            if (found.size() <= query.limit() && version.lastsPast(query.at())) {
                Object row = version.row != null || !mayLoad ? version.row : rowOf(version);
                if (row == null) {
                    return null;
                }
                found.add(row);
            }
        }
        return found;
    }

    private static List<Version> startingLast(Version[] versions, byte[] latest) {
        int low = 0;
        for (int high = versions.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (Arrays.compareUnsigned(versions[middle].from, latest) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        int end = Math.min(low + 1, versions.length);
        while (end < versions.length && Arrays.equals(versions[end].from, versions[low].from)) {
            end++;
        }
        return Arrays.asList(versions).subList(low, end);
    }

    private Version[] load(byte[] key) {
        List<Version> all = new ArrayList<>();
        scan(key, Version.ALWAYS, version -> all.add(version) && all.size() <= MAX_CACHED);
        Version[] versions =
                all.size() > MAX_CACHED ? TOO_MANY : inKeyOrder(all).toArray(Version[]::new);
        boolean isOnly = versions.length == 1 && entries.validity() == null && rows.areShared();
        cache.offer(
                key,
                isOnly ? new Only(rowOf(versions[0])) : versions,
                key.length
                        + Stream.of(versions)
                                .mapToInt(version -> Math.min(version.rowBytes, 500_000) + (isOnly ? 0 : 32))
                                .sum(),
                cache.stamp());
        return versions;
    }

    private List<Version> seek(byte[] key, byte[] latest, Query query) {
        List<Version> found = new ArrayList<>();
        scan(key, latest, version -> {
            boolean startsAsFirst = found.isEmpty() || Arrays.equals(version.from, found.get(0).from);
            if (startsAsFirst && (found.isEmpty() || version.lastsPast(query.at()))) {
                found.add(version);
            }
            return startsAsFirst && found.size() <= query.limit() + 1L;
        });
        return inKeyOrder(found);
    }

    private void scan(byte[] key, byte[] from, Predicate<Version> goOn) {

        byte[] prefix = Version.position(key, Version.ALWAYS, Version.ALWAYS);
        scan(
                Version.position(key, from, Version.ALWAYS),
                (stored, value) -> stored.length >= prefix.length
                        && Arrays.equals(stored, 0, prefix.length, prefix, 0, prefix.length)
                        && goOn.test(Version.read(stored, value, prefix.length)));
    }

    private void scan(byte[] from, BiPredicate<byte[], byte[]> visitor) {
        IndexStore open = store;
        try {
            if (open == null) {
                throw new InvalidStateStoreException("The index is not open");
            }
            open.storage.scan(open.entries, from, visitor);
        } catch (InvalidStateStoreException ex) {
            throw new TableNotReadyException("The table has not loaded yet, or Streams has stopped", ex);
        }
    }

    private List<Version> inKeyOrder(List<Version> versions) {
        versions.sort(Comparator.<Version, byte[]>comparing(version -> version.from, Arrays::compareUnsigned)
                .thenComparing(
                        version -> entries.reading().sortableKey(version.tableKey, Index::sortable),
                        Arrays::compareUnsigned));
        return versions;
    }

    private static byte @Nullable [] sortable(Object key) {
        Ordering ordering = Ordering.of(key.getClass());
        return ordering == null ? null : ordering.encode(key);
    }

    private Object rowOf(Version version) {
        Object row = version.row;
        if (row == null) {
            row = rows.read(version.tableKey);
            Assert.state(
                    row != null,
                    "A row of an index is now read as a delete. Its deserializer must give the same for the same bytes");
            version.row = rows.areShared() ? row : null;
        }
        return row;
    }

    /** The one row of a key, with no version between it and the cache. */
    private record Only(Object row) {
        List<Object> rows() {
            return List.of(row);
        }
    }
}
