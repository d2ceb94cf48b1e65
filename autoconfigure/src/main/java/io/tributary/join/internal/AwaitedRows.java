package io.tributary.join.internal;

import static java.util.Objects.requireNonNullElse;

import io.tributary.runtime.internal.HeldRecord;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Which held records wait for which row. Only {@link #rowArrived} may be called from another thread. */
final class AwaitedRows {

    private final Map<Bytes, Set<HeldRecord>> byRow = new ConcurrentHashMap<>();
    private final Queue<Bytes> arrivedRows = new ConcurrentLinkedQueue<>();
    private final Set<HeldRecord> woken = new LinkedHashSet<>();

    /** Must come before the lookup, or a row that arrives between the two goes unnoticed. */
    void add(HeldRecord record, List<Bytes> rows) {
        for (Bytes row : rows) {
            byRow.computeIfAbsent(row, unused -> new LinkedHashSet<>(2)).add(record);
        }
    }

    void remove(HeldRecord record, List<Bytes> rows) {
        woken.remove(record);
        for (Bytes row : rows) {
            byRow.computeIfPresent(
                    row, (unused, records) -> records.remove(record) && records.isEmpty() ? null : records);
        }
    }

    void rowArrived(Bytes row) {
        if (byRow.containsKey(row)) {
            arrivedRows.add(row);
        }
    }

    /** A record whose row has been written since it was added. */
    @Nullable
    HeldRecord pollWoken() {
        while (woken.isEmpty()) {
            Bytes row = arrivedRows.poll();
            if (row == null) {
                return null;
            }
            woken.addAll(requireNonNullElse(byRow.remove(row), Set.of()));
        }
        HeldRecord first = woken.iterator().next();
        woken.remove(first);
        return first;
    }
}
