package io.tributary.table.internal.index;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Of the rows that it is shown, the last before some place and the first after it. */
public final class Neighbours<T> {

    /** A table is not sorted by what it is looked up by, so finding neighbours means reading it. */
    private static final int MOST = 500_000;

    private @Nullable Candidate<T> before;
    private @Nullable Candidate<T> after;
    private int seen;

    /** Returns whether to go on. */
    public boolean offer(boolean isBefore, List<Bytes> place, T row) {
        if (isBefore && (before == null || compare(place, before.place()) > 0)) {
            before = new Candidate<>(place, row);
        } else if (!isBefore && (after == null || compare(place, after.place()) < 0)) {
            after = new Candidate<>(place, row);
        }
        return ++seen < MOST;
    }

    /** Null also if the table was too large to tell. */
    public @Nullable T before() {
        return before == null || seen >= MOST ? null : before.row();
    }

    public @Nullable T after() {
        return after == null || seen >= MOST ? null : after.row();
    }

    <R> Neighbours<R> map(Function<T, R> mapper) {
        Neighbours<R> mapped = new Neighbours<>();
        mapped.before = before == null ? null : new Candidate<>(before.place(), mapper.apply(before.row()));
        mapped.after = after == null ? null : new Candidate<>(after.place(), mapper.apply(after.row()));
        mapped.seen = seen;
        return mapped;
    }

    private static int compare(List<Bytes> one, List<Bytes> other) {
        return Arrays.compare(one.toArray(Bytes[]::new), other.toArray(Bytes[]::new));
    }

    private record Candidate<T>(List<Bytes> place, T row) {}
}
