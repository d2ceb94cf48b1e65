package io.tributary.aggregate;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a {@link TableAggregator} bean a step that reads a topic as a table and publishes one total for each group.
 *
 * <p>An update undoes the old row and applies the new one; the total in between is never published. A row that moves
 * gives one update for each of its two groups, and they are not atomic. A group that loses its last row ends in a
 * tombstone. A row that cannot be read or grouped becomes a dead letter, and its previous version stands.
 *
 * <p>Text attributes take {@code ${placeholders}}. Each can be overridden under {@code tributary.aggregates.<bean-name>}.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface TableAggregate {

    /** The topic of rows. A null value deletes a row; a record without a key is dropped and counted. */
    String from() default "";

    /** The bean name of the step whose results are the rows. Set this or {@link #from}. */
    String after() default "";

    /** A null-safe property path from a row to its group. A null group removes the row. Set this or {@link #groupMapper}. */
    String groupBy() default "";

    /** The name of a {@code KeyValueMapper} bean that gives a row's group. */
    String groupMapper() default "";

    /** The topic of totals, keyed by group. Optional if another step or {@code Steps.output} consumes them. */
    String to() default "";

    /** Which totals are published. */
    Emit emit() default Emit.EACH;

    /** The wall-clock interval for {@link Emit#LATEST}; one second by default. */
    String interval() default "";

    /**
     * How long to hold records while a dependency is down, such as {@code 10m}. By default {@code tributary.errors.max-outage};
     * {@code 0s} for not at all.
     */
    String maxOutage() default "";

    /** Runs the chain that starts with this step in a Streams client of its own, with the application id {@code <app>.<name>}. */
    String pipeline() default "";
}
