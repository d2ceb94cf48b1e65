package io.tributary.table.internal.index;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.Digests;
import io.tributary.internal.storage.KeyFilter;
import io.tributary.internal.storage.Ordering;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.UnreadableRowException;
import io.tributary.table.internal.cache.RowCache;
import io.tributary.table.internal.follow.FollowedTables;
import io.tributary.table.internal.follow.LookupSource;
import io.tributary.table.internal.follow.NotedLookups;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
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
    private final StoredVersions stored;
    private final FollowedTables followed;
    private final IndexQuestions questions;
    private final List<Consumer<Bytes>> watchers = new CopyOnWriteArrayList<>();
    /** Made for the first lookup by prefix. */
    private volatile @Nullable KeyFilter filter;

    /** Null until it has been opened or built. */
    private volatile @Nullable IndexStore store;

    private volatile long patienceMillis;
    private volatile boolean takesPrefixes;

    Index(String topic, String name, IndexEntries entries, RowCache cache, StampedLock lock, FollowedTables followed) {
        this.stored = new StoredVersions(this::store, entries.reading());
        this.followed = followed;
        this.questions = new IndexQuestions((int) Digests.of(topic + name), topic, this::matchWhole, entries::shown);
        this.entries = entries;
        this.rows = entries.rows();
        this.cache = cache;
        this.lock = lock;
    }

    /** The rows that match, in the order of the table's keys. Throws as a lookup by key does. */
    public List<Object> find(Query query) {
        NotedLookups noted = followed.current();
        long answer = LookupSource.NO_ANSWER;
        try {
            Matches found = noted == null ? match(query) : matchWhole(query);
            answer = found.digest();
            return found.rows();
        } finally {
            if (noted != null) {
                noted.add(questions, IndexQuestions.toBytes(query), answer);
            }
        }
    }

    /** The rows that come just before and just after where the query looks, each of which may be null. */
    public Neighbours<Object> around(Query query) {
        Neighbours<Version> found = new Neighbours<>();
        byte[] latest = Ordering.inverted(query.at());
        stored.scan(Version.ALWAYS, (position, value) -> {
            byte[] key = Version.keyIn(position);
            Version version = Version.read(position, value, Integer.BYTES + key.length);
            int order = Arrays.compareUnsigned(key, query.key());
            return found.offer(
                    order < 0 || (order == 0 && Arrays.compareUnsigned(version.from, latest) >= 0),
                    List.of(Bytes.wrap(key), Bytes.wrap(Ordering.inverted(version.from))),
                    version);
        });
        return found.map(version -> rowOf(version).row());
    }

    LookupSource questions() {
        return questions;
    }

    /** Asked twice, since a row may be lost or found during the lookup. */
    private Matches matchWhole(Query query) {
        IndexStore open = store;
        boolean lacksRow = open != null && open.lost.concern(query);
        Matches found = match(query);
        if (lacksRow || (open != null && open.lost.concern(query))) {
            throw new UnreadableRowException(
                    "A row of the table '" + questions.topic() + "' that matched can no longer be read",
                    new IllegalStateException("The log names the row and the cause"));
        }
        return found;
    }

    private Matches match(Query query) {
        rows.beginLookup();
        if (query.longestPrefix() && filter == null) {
            makeFilter();
        }
        long stamp = lock.tryOptimisticRead();
        Matches found = search(query, false);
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
        keys.forEach(key -> followed.changed(questions, key));
    }

    /** The read lock keeps the entries still, and lets other lookups go on. */
    private synchronized void makeFilter() {
        long stamp = lock.readLock();
        try {
            if (filter == null) {
                KeyFilter keys = new KeyFilter(requireNonNull(store).rows.size());
                stored.scan(Version.ALWAYS, (position, value) -> {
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
    private @Nullable Matches search(Query query, boolean mayLoad) {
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
            Matches found =
                    keys.mayHave(hashes[length]) ? searchKey(Arrays.copyOf(key, length), query, mayLoad) : Matches.NONE;
            if (found == null || !found.rows().isEmpty()) {
                return found;
            }
        }
        return Matches.NONE;
    }

    private @Nullable Matches searchKey(byte[] key, Query query, boolean mayLoad) {
        Object cached = cache.get(key);
        if (cached instanceof Matches only) {
            return only;
        }
        if (!mayLoad && (cached == null || cached == TOO_MANY)) {
            return null;
        }
        Version[] versions = cached != null ? (Version[]) cached : load(key);
        byte[] latest = Ordering.inverted(query.at());
        List<Version> candidates =
                versions == TOO_MANY ? stored.seek(key, latest, query) : StoredVersions.startingLast(versions, latest);
        List<Object> found = new ArrayList<>(1);
        long digest = 0;
        for (Version version : candidates) {
            if (found.size() <= query.limit() && version.lastsPast(query.at())) {
                IndexedRows.Decoded row = version.row != null || !mayLoad ? version.row : rowOf(version);
                if (row == null) {
                    return null;
                }
                found.add(row.row());
                digest = Digests.then(digest, row.digest());
            }
        }
        return new Matches(found, digest);
    }

    private Version[] load(byte[] key) {
        Version[] versions = requireNonNullElse(stored.upTo(MAX_CACHED, key), TOO_MANY);
        boolean isOnly = versions.length == 1 && entries.validity() == null && rows.areShared();
        cache.offer(
                key,
                isOnly ? Matches.of(rowOf(versions[0])) : versions,
                0,
                key.length
                        + Stream.of(versions)
                                .mapToInt(version -> Math.min(version.rowBytes, 500_000) + (isOnly ? 0 : 32))
                                .sum(),
                cache.stamp());
        return versions;
    }

    private IndexedRows.Decoded rowOf(Version version) {
        IndexedRows.Decoded row = version.row;
        if (row == null) {
            row = rows.read(version.tableKey);
            Assert.state(
                    row != null,
                    "A row of an index is now read as a delete. Its deserializer must give the same for the same bytes");
            version.row = rows.areShared() ? row : null;
        }
        return row;
    }
}
