package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.RecordFailure;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What has lately gone wrong in one step on this instance. It has the text of records, so only those who may see records are shown it. */
public final class Incidents {

    private static final int KEPT = 8;

    private final AtomicReferenceArray<@Nullable Miss> misses = new AtomicReferenceArray<>(KEPT);
    private final Map<Object, List<Held>> held = new ConcurrentHashMap<>();
    private volatile @Nullable Failure failure;
    private volatile boolean hasGivenUp;
    /** Threads may race for it, which only loses a miss. */
    private int nextMiss;

    void failed(RecordFailure cause) {
        failure = new Failure(
                System.currentTimeMillis(), cause.reason().headerValue(), String.valueOf(cause.getMessage()));
    }

    public @Nullable Failure lastFailure() {
        return failure;
    }

    /** Whether an outage has outlasted max-outage, and nothing has succeeded since. */
    public boolean hasGivenUp() {
        return hasGivenUp;
    }

    void setGivenUp(boolean givenUp) {
        hasGivenUp = givenUp;
    }

    public void missed(Object mappedKey, @Nullable Object at) {
        misses.lazySet(nextMiss++ & (KEPT - 1), new Miss(mappedKey, at));
    }

    public List<Miss> lastMisses() {
        return IntStream.range(0, KEPT)
                .mapToObj(misses::get)
                .flatMap(Stream::ofNullable)
                .distinct()
                .toList();
    }

    void setOldestHeld(Object task, List<Held> oldest) {
        held.compute(task, (same, before) -> oldest.isEmpty() ? null : oldest);
    }

    public List<Held> oldestHeld() {
        return held.values().stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparingLong(Held::since))
                .limit(KEPT)
                .toList();
    }

    /** The last attempt that failed, whether or not it was tried again. */
    public record Failure(long time, String reason, String message) {}

    /** A lookup that found no row. */
    public record Miss(Object key, @Nullable Object at) {}

    /** A held record. */
    public record Held(long since, @Nullable String key, String source) {}
}
