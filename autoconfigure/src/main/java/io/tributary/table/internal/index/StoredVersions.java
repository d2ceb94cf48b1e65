package io.tributary.table.internal.index;

import io.tributary.internal.storage.Ordering;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.internal.store.RowReading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.jspecify.annotations.Nullable;

/** Reads an index's entries from its store, which is null while that is not open. */
record StoredVersions(Supplier<@Nullable IndexStore> store, RowReading reading) {
    /** All versions of the key, or null if there are more than so many. */
    Version @Nullable [] upTo(int most, byte[] key) {
        List<Version> all = new ArrayList<>();
        scan(key, Version.ALWAYS, version -> all.add(version) && all.size() <= most);
        return all.size() > most ? null : inKeyOrder(all).toArray(Version[]::new);
    }

    /** Of a key's versions, those with the latest start up to the inverted moment. */
    static List<Version> startingLast(Version[] versions, byte[] latest) {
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

    /** As {@link #startingLast}, for a key with too many versions to read them all. */
    List<Version> seek(byte[] key, byte[] latest, Query query) {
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

    void scan(byte[] from, BiPredicate<byte[], byte[]> visitor) {
        IndexStore open = store.get();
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
                        version -> reading.sortableKey(version.tableKey, StoredVersions::sortable),
                        Arrays::compareUnsigned));
        return versions;
    }

    private static byte @Nullable [] sortable(Object key) {
        Ordering ordering = Ordering.of(key.getClass());
        return ordering == null ? null : ordering.encode(key);
    }
}
