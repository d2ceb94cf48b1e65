package io.tributary.view.internal;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The rows whose results are held until their inputs have been quiet. Their store shows them to be due or stale after a crash. */
final class Settling {

    private static final int LONGEST = 10;

    private final long millis;
    private final Map<Bytes, Hold> byId = new HashMap<>();
    private final NavigableSet<Hold> byEnd =
            new TreeSet<>(Comparator.comparingLong(Hold::end).thenComparing(Hold::id));

    Settling(long millis) {
        this.millis = millis;
    }

    boolean isOn() {
        return millis > 0;
    }

    int size() {
        return byId.size();
    }

    boolean has(Bytes id) {
        return byId.containsKey(id);
    }

    void touch(Bytes id, long now) {
        Hold before = byId.get(id);
        long began = before == null ? now : before.began();
        Hold hold = new Hold(id, began, Math.min(now + millis, began + LONGEST * millis));
        if (before != null) {
            byEnd.remove(before);
        }
        byId.put(id, hold);
        byEnd.add(hold);
    }

    /** Takes a row whose time has come. */
    @Nullable
    Bytes release(long now) {
        if (byEnd.isEmpty() || byEnd.first().end() > now) {
            return null;
        }
        Bytes id = requireNonNull(byEnd.pollFirst()).id();
        byId.remove(id);
        return id;
    }

    private record Hold(Bytes id, long began, long end) {}
}
