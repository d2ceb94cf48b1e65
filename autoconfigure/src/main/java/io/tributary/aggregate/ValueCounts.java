package io.tributary.aggregate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * How often each value occurs, which a minimum, a maximum or a set needs in order to survive a removal. An update costs time in proportion to the group's distinct values, except under {@link TableAggregators#min} and {@link TableAggregators#max}, whose values are stored one by one.
 *
 * @param values the distinct values, ascending
 * @param counts how often each occurs
 * @param <T> the value
 */
public record ValueCounts<T extends Comparable<? super T>>(List<T> values, List<Long> counts) {

    /** Copies the lists. */
    public ValueCounts {
        values = List.copyOf(values);
        counts = List.copyOf(counts);
    }

    /** With one more occurrence. */
    public ValueCounts<T> plus(T value) {
        return changed(value, 1);
    }

    /** With one occurrence fewer, of a value that was added. */
    public ValueCounts<T> minus(T value) {
        return changed(value, -1);
    }

    /** The lowest value, or null if there is none. */
    public @Nullable T min() {
        return values.isEmpty() ? null : values.get(0);
    }

    /** The highest value, or null if there is none. */
    public @Nullable T max() {
        return values.isEmpty() ? null : values.get(values.size() - 1);
    }

    private ValueCounts<T> changed(T value, long change) {
        List<T> newValues = new ArrayList<>(values);
        List<Long> newCounts = new ArrayList<>(counts);
        int index = Collections.binarySearch(values, value);
        if (index < 0) {
            Assert.state(change > 0, "A value that was never added cannot be removed");
            newValues.add(-index - 1, value);
            newCounts.add(-index - 1, change);
        } else if (counts.get(index) + change == 0) {
            newValues.remove(index);
            newCounts.remove(index);
        } else {
            newCounts.set(index, counts.get(index) + change);
        }
        return new ValueCounts<>(newValues, newCounts);
    }
}
