package io.tributary.table;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds a table's rows by one of their fields. Safe for any thread. Lookups throw as {@link GlobalTable#find} does, and an
 * {@link IllegalStateException} for over 10,000 matches. Matches come in the order of the table's keys.
 *
 * @param <I> the field
 * @param <V> the row
 */
public interface TableIndex<I, V> {
    /** The rows that have this value. Only for an index without ranges. */
    List<V> findAll(I key);

    /** The one row that has this value. Throws an {@link IllegalStateException} if there are several. */
    default Optional<V> find(I key) {
        List<V> all = findAll(key);
        if (all.size() > 1) {
            throw new IllegalStateException(all.size() + " rows match, where one was expected");
        }
        return all.stream().findFirst();
    }

    /** The rows whose value is the longest prefix of this text. Only for an index over text, without ranges. */
    List<V> findByLongestPrefix(String text);

    /**
     * Of the rows that have this value, those with the greatest start up to {@code at}, unless they have ended by then. Only for an
     * index with ranges.
     *
     * @param key null for {@link GlobalTable#ranges}
     */
    List<V> findAt(@Nullable I key, Comparable<?> at);
}
