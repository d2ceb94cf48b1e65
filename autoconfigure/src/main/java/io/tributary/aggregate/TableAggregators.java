package io.tributary.aggregate;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Ready aggregators. As in SQL, rows whose value is null are left out, and a group with only such rows has no average,
 * minimum or maximum. A row whose value cannot be had, or is a number that is not finite or has over 100 digits on
 * either side of the point, becomes a dead letter.
 */
public final class TableAggregators {

    private static final int MAX_DIGITS = 100;

    private TableAggregators() {}

    /** The number of rows. */
    public static <K, V> TableAggregator<K, V, Long> count() {
        return TableAggregator.of(() -> 0L, (count, row) -> count + 1, (count, row) -> count - 1);
    }

    /** The exact sum, without trailing zeros. A {@code double} counts as the decimal that it prints as. */
    public static <K, V> TableAggregator<K, V, BigDecimal> sum(Function<? super V, ? extends @Nullable Number> value) {
        return over(
                row -> decimal(value.apply(row)),
                BigDecimal.ZERO,
                (sum, one) -> plain(sum.add(one)),
                (sum, one) -> plain(sum.subtract(one)));
    }

    /** The exact sum divided by the count, to 34 digits. */
    public static <K, V> FinishingAggregator<K, V, Average, BigDecimal> average(
            Function<? super V, ? extends @Nullable Number> value) {
        return TableAggregators.<K, V, BigDecimal, Average>over(
                        row -> decimal(value.apply(row)),
                        new Average(BigDecimal.ZERO, 0),
                        Average::plus,
                        Average::minus)
                .finishing(Average::mean);
    }

    /** The lowest value, of any number of them. */
    public static <K, V, T extends Comparable<? super T>> FinishingAggregator<K, V, ValueCounts<T>, T> min(
            Function<? super V, ? extends @Nullable T> value) {
        return new Extreme<K, V, T>(counts(value), false);
    }

    /** The highest value, of any number of them. */
    public static <K, V, T extends Comparable<? super T>> FinishingAggregator<K, V, ValueCounts<T>, T> max(
            Function<? super V, ? extends @Nullable T> value) {
        return new Extreme<K, V, T>(counts(value), true);
    }

    /** The distinct values, in ascending order. See {@link ValueCounts} for the cost. */
    public static <K, V, T extends Comparable<? super T>> FinishingAggregator<K, V, ValueCounts<T>, List<T>> distinct(
            Function<? super V, ? extends @Nullable T> value) {
        return TableAggregators.<K, V, T>counts(value).finishing(ValueCounts::values);
    }

    static BigDecimal plain(BigDecimal number) {
        BigDecimal stripped = number.stripTrailingZeros();
        return stripped.scale() < 0 ? stripped.setScale(0, RoundingMode.UNNECESSARY) : stripped;
    }

    private static <K, V, T extends Comparable<? super T>> TableAggregator<K, V, ValueCounts<T>> counts(
            Function<? super V, ? extends @Nullable T> value) {
        Function<V, @Nullable T> checked = row -> {
            T one = value.apply(row);
            if (one instanceof Number number) {
                BigDecimal unused = decimal(number); // throws for one that is out of bounds
            }
            return one;
        };
        return TableAggregators.<K, V, T, ValueCounts<T>>over(
                checked, new ValueCounts<T>(List.of(), List.of()), ValueCounts::plus, ValueCounts::minus);
    }

    private static <K, V, T, A> TableAggregator<K, V, A> over(
            Function<? super V, ? extends @Nullable T> value,
            A empty,
            BiFunction<A, T, A> plus,
            BiFunction<A, T, A> minus) {
        return new FunctionAggregator<K, V, A, A>(
                () -> empty,
                skippingNull(value, plus),
                skippingNull(value, minus),
                row -> {
                    T unused = value.apply(row); // throws for a row that the adder would throw for
                },
                aggregate -> aggregate);
    }

    private static <V, T, A> BiFunction<A, V, A> skippingNull(
            Function<? super V, ? extends @Nullable T> value, BiFunction<A, T, A> change) {
        return (aggregate, row) -> {
            T one = value.apply(row);
            return one == null ? aggregate : change.apply(aggregate, one);
        };
    }

    private static @Nullable BigDecimal decimal(@Nullable Number number) {
        if (number == null) {
            return null;
        }
        BigDecimal decimal = number instanceof BigDecimal exact ? exact : new BigDecimal(number.toString());
        if (decimal.scale() > MAX_DIGITS || (long) decimal.precision() - decimal.scale() > MAX_DIGITS) {
            throw new IllegalArgumentException("A number has over " + MAX_DIGITS + " digits before or after the point");
        }
        return decimal;
    }

    /** The step knows it by its enclosing class, and asks it as a {@link BooleanSupplier} which end it wants. */
    private record Extreme<K, V, T extends Comparable<? super T>>(
            TableAggregator<K, V, ValueCounts<T>> counts, boolean isHighest)
            implements FinishingAggregator<K, V, ValueCounts<T>, T>, BooleanSupplier {
        @Override
        public ValueCounts<T> initial() {
            return counts.initial();
        }

        @Override
        public ValueCounts<T> add(ValueCounts<T> all, V row) {
            return counts.add(all, row);
        }

        @Override
        public ValueCounts<T> subtract(ValueCounts<T> all, V row) {
            return counts.subtract(all, row);
        }

        @Override
        public void check(V row) {
            counts.check(row);
        }

        @Override
        public @Nullable T finish(ValueCounts<T> all) {
            return isHighest ? all.max() : all.min();
        }

        @Override
        public boolean getAsBoolean() {
            return isHighest;
        }
    }
}
