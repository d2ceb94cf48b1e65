package io.tributary.table.internal.index;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Bytes;

/**
 * The rows that an index had, and has lost because their next version cannot be read. They most likely still belong under the same
 * keys, so a view fails there, and does not take them for deleted.
 */
final class LostRows {

    private final Map<Bytes, Set<Bytes>> byKey = new ConcurrentHashMap<>();
    private final List<Runnable> changes = new ArrayList<>();

    /** A row counts as lost at once, and as found only when that has been {@link #written}. */
    void set(byte[] key, Bytes tableKey, boolean isLost) {
        Bytes wrapped = Bytes.wrap(key);
        if (isLost) {
            Runnable add = () ->
                    byKey.computeIfAbsent(wrapped, unused -> new HashSet<>()).add(tableKey);
            add.run();
            changes.add(add);
        } else if (byKey.containsKey(wrapped)) {
            changes.add(() -> byKey.computeIfPresent(
                    wrapped, (same, rows) -> (rows.remove(tableKey) && rows.isEmpty()) ? null : rows));
        }
    }

    void written() {
        changes.forEach(Runnable::run);
        changes.clear();
    }

    /** For any thread. */
    boolean concern(Query query) {
        byte[] key = query.key();
        return !byKey.isEmpty()
                && IntStream.rangeClosed(query.longestPrefix() ? 0 : key.length, key.length)
                        .anyMatch(length -> byKey.containsKey(Bytes.wrap(Arrays.copyOf(key, length))));
    }
}
