package io.tributary.view.internal;

import io.tributary.serde.internal.Codec;
import io.tributary.topology.internal.StepNode;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * One of a view's steps.
 *
 * @param number its place among them; the first keeps the rows
 * @param id marks what is stored for it
 * @param setsHeaders whether a result's headers are part of it, as its code or that before it sets them
 * @param feedsItself whether its results lead to a table, which it must so not look up
 * @param values tells its results apart for the steps behind the view, if it has such
 */
record Member(
        View view,
        StepNode node,
        int number,
        int id,
        boolean setsHeaders,
        Predicate<String> feedsItself,
        Supplier<Optional<Codec>> values) {

    boolean isFirst() {
        return number == 0;
    }

    /** Whether it comes after the other, by any number of steps. */
    boolean isBehind(Member other) {
        return node.planned().follows(other.node.planned());
    }
}
