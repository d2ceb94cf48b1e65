package io.tributary.replay.internal;

import io.tributary.deadletter.internal.SourceRecord;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Closes the gap between a caller's look at a source and the replay, in which a later record could pass the letter. The first
 * request only sets a watch on the row, and the caller then looks again. Its next runs if no record has ended the watch.
 */
final class RowWatches {

    /** A caller that does not come back leaves its watches behind. Any other only has to ask once more if they go. */
    private static final int MOST = 20_000;

    private final Map<Place, Set<Closing>> watches = new ConcurrentHashMap<>();

    /** For each record of the source, on its task's thread. */
    void saw(SourceRecord record) {
        if (!watches.isEmpty()) {
            watches.remove(new Place(record.partition(), Bytes.wrap(record.key())));
        }
    }

    /** Whether this request has had a watch on the row until now. If not, it has one from now on. */
    boolean confirm(int partition, byte @Nullable [] key, Closing request) {
        if (watches.size() > MOST) {
            watches.clear();
        }
        Place place = new Place(partition, Bytes.wrap(key));
        Set<Closing> watching = watches.computeIfAbsent(place, unused -> new HashSet<>());
        if (watching.add(request)) {
            return false;
        }
        watching.remove(request);
        watches.remove(place, Set.of());
        return true;
    }

    /** A task that opens may have missed records. */
    void forget(int partition) {
        watches.keySet().removeIf(place -> place.partition() == partition);
    }

    private record Place(int partition, @Nullable Bytes key) {}
}
