package io.tributary.aggregate;

import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

record FunctionAggregator<K, V, A, R>(
        Supplier<A> start,
        BiFunction<A, V, A> adder,
        BiFunction<A, V, A> subtractor,
        Consumer<V> checker,
        Function<? super A, ? extends @Nullable R> finisher)
        implements FinishingAggregator<K, V, A, R> {

    @Override
    public A initial() {
        return start.get();
    }

    @Override
    public A add(A aggregate, V row) {
        return adder.apply(aggregate, row);
    }

    @Override
    public A subtract(A aggregate, V row) {
        return subtractor.apply(aggregate, row);
    }

    @Override
    public void check(V row) {
        checker.accept(row);
    }

    @Override
    public @Nullable R finish(A aggregate) {
        return finisher.apply(aggregate);
    }
}
