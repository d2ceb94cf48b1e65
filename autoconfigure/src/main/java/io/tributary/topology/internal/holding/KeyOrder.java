package io.tributary.topology.internal.holding;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The order among a task's held records. Each operation takes constant time. Records without a key have no order. */
final class KeyOrder {

    private final Set<HeldRecord> byAge = new LinkedHashSet<>();
    private final Map<Bytes, HeldRecord> lastOfKey = new HashMap<>();
    private final Queue<HeldRecord> newlyFirst = new ArrayDeque<>();

    int size() {
        return byAge.size();
    }

    boolean hasKey(@Nullable Bytes streamKey) {
        return streamKey != null && lastOfKey.containsKey(streamKey);
    }

    void add(HeldRecord record) {
        byAge.add(record);
        Bytes key = record.streamKey();
        HeldRecord before = key == null ? null : lastOfKey.put(key, record);
        if (before == null) {
            newlyFirst.add(record);
        } else {
            before.next = record;
        }
    }

    @Nullable
    HeldRecord oldest() {
        return byAge.isEmpty() ? null : byAge.iterator().next();
    }

    @Nullable
    HeldRecord pollNewlyFirst() {
        HeldRecord record = newlyFirst.poll();
        while (record != null && !byAge.contains(record)) {
            record = newlyFirst.poll();
        }
        return record;
    }

    /** Removes a record that is the first of its key. */
    void remove(HeldRecord first) {
        byAge.remove(first);
        Bytes key = first.streamKey();
        if (first.next != null) {
            newlyFirst.add(first.next);
        } else if (key != null) {
            lastOfKey.remove(key);
        }
    }
}
