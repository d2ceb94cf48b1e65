package io.tributary.aggregate;

import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How rows make a total. {@link #subtract} must undo {@link #add} for any row, in any order. Both are given a private
 * copy of the aggregate, which they may change and return.
 *
 * <p>If either throws or returns null, that group's changes are held until it succeeds, since skipping one would corrupt the total for good. Refuse bad rows in {@link #check}.
 *
 * @param <K> the group key
 * @param <V> the row
 * @param <A> the aggregate
 * @see TableAggregators
 */
public interface TableAggregator<K, V, A> {

    /** The aggregate of no rows. */
    A initial();

    /** The aggregate with this row. */
    A add(A aggregate, V row);

    /** The aggregate without this row, which was added earlier. */
    A subtract(A aggregate, V row);

    /** Sees each row before it enters the table. If this throws, the row becomes a dead letter. */
    default void check(V row) {}

    /** This aggregator, publishing only what the function makes of the aggregate. */
    default <R> FinishingAggregator<K, V, A, R> finishing(Function<? super A, ? extends @Nullable R> finisher) {
        return new FunctionAggregator<K, V, A, R>(this::initial, this::add, this::subtract, this::check, finisher);
    }

    /** An aggregator from three functions. */
    static <K, V, A> TableAggregator<K, V, A> of(
            Supplier<A> initial, BiFunction<A, V, A> adder, BiFunction<A, V, A> subtractor) {
        return new FunctionAggregator<K, V, A, A>(initial, adder, subtractor, row -> {}, aggregate -> aggregate);
    }
}
