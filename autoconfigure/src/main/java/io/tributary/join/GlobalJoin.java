package io.tributary.join;

import io.tributary.topology.OnDelete;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a joiner bean a join to a global table. The bean is a {@code ValueJoinerWithStreamAndMappedKey}, a
 * {@code ValueJoiner} or a {@code ValueJoinerWithKey}, with all type arguments written out.
 *
 * <p><b>Most joins need four attributes:</b> {@link #from} (or {@link #after}), {@link #table}, {@link #mappedKey} (or
 * {@link #keyMapper}) and {@link #to}. The others are for:
 *
 * <ul>
 *   <li>a missing row: {@link #type}, {@link #onMiss}, {@link #waitFor}
 *   <li>a changing row: {@link #follow}, {@link #settle}
 *   <li>lookups by field, prefix, range or time: {@link #rowKey}, {@link #rowKeyMapper}, {@link #match}, {@link #at}, {@link #validFrom}, {@link #validUntil}
 *   <li>the results: {@link #flatten}, {@link #newKey}, {@link #newKeyMapper}, {@link #routeBy}, {@link #routes}, {@link #onDelete}
 *   <li>slow code: {@link #concurrency}, {@link #timeout}, {@link #maxOutage}
 *   <li>running apart: {@link #pipeline}
 * </ul>
 *
 * <p>Key, timestamp and headers pass through. A null stream key joins, a null mapped key is a miss, a null stream value follows {@link #onDelete}, a null result is passed on as a tombstone, and an empty {@code Optional} filters
 * the record. With {@link #follow}, a result changes when its row does.
 *
 * <p>Text attributes take {@code ${placeholders}}. Each can be overridden under {@code tributary.joins.<bean-name>}.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface GlobalJoin {

    // Every join

    /** The source topic. Set this or {@link #after}. */
    String from() default "";

    /** The bean name of the step whose results this step takes. */
    String after() default "";

    /** The table's topic. */
    String table() default "";

    /**
     * A null-safe property path from the stream value to the table's key, such as {@code order.productId}. Without this
     * and {@link #keyMapper}, the stream key is looked up.
     */
    String mappedKey() default "";

    /** The name of a {@code KeyValueMapper} bean that gives the table's key. It runs once, and never on a null value. */
    String keyMapper() default "";

    /** The output topic. Optional if another step or {@code Steps.output} consumes the results. */
    String to() default "";

    // A missing row

    /** Inner or left. */
    JoinType type() default JoinType.INNER;

    /** What an inner join does with a record that finds no row. */
    OnMiss onMiss() default OnMiss.DEAD_LETTER;

    /**
     * How long a record waits for a missing or unreadable row, such as {@code 5s}. Later records with the same stream
     * key wait behind it. {@code 0s} releases whatever is still held.
     */
    String waitFor() default "";

    // A changing row

    /**
     * Makes the step a view of its input rows. It keeps them, notes each lookup in a table that is made for one on the calling
     * thread, and runs again when the answer changes. An inner miss is then a delete, and the result comes when the row does.
     */
    boolean follow() default false;

    /** With {@link #follow}: holds a key's result until its inputs have been quiet this long, and for at most ten times that. */
    String settle() default "";

    // Lookups by field, prefix, range or time

    /**
     * A path into the row, to match in place of the table's key. A collection matches by each element, and null by none. If the
     * joiner's row type is a {@code List}, it gets every match, in the order of the table's keys; otherwise two are a dead letter.
     */
    String rowKey() default "";

    /** The name of a {@code KeyValueMapper} bean that gives what {@link #rowKey} would. It must give the same for the same row. */
    String rowKeyMapper() default "";

    /** How the keys are compared. */
    Match match() default Match.EQUAL;

    /**
     * A path into the stream value, or {@code @timestamp} for the record's own. The match is the row with the greatest
     * {@link #validFrom} up to that value. With neither a mapped key nor a row key, only the range counts, and this is the mapped key.
     */
    String at() default "";

    /** A path into the row, to the start of its range. */
    String validFrom() default "";

    /** A path into the row, to the first value after its range. A row that has ended by {@link #at} is a miss; null never ends. */
    String validUntil() default "";

    // The results

    /** Whether each element of an {@code Iterable} or {@code Stream} result is a record. All of them go on, or none. */
    boolean flatten() default false;

    /** A null-safe property path from a result to its key. A later step with state gets a repartition topic by itself. */
    String newKey() default "";

    /** The name of a {@code KeyValueMapper} bean that gives a result's key, from the old key and the result. */
    String newKeyMapper() default "";

    /** A null-safe property path from a result to the value that picks one of the {@link #routes}. */
    String routeBy() default "";

    /** The topic for each value, as in {@code "NL=orders-nl"}. Any other value goes to {@link #to}, or else is a dead letter. */
    String[] routes() default {};

    /** What becomes of a record with a null value. */
    OnDelete onDelete() default OnDelete.AUTO;

    // Slow code

    /** How many calls may be in flight in one instance. Any number but 0 takes them off the stream thread. Records with one key
     * are still called, and come out, in order.
     */
    int concurrency() default 0;

    /** How long one attempt may take, such as {@code 5s}. It takes calls off the stream thread, and interrupts one that is late. */
    String timeout() default "";

    /**
     * How long to hold records while a dependency is down, such as {@code 10m}. By default {@code tributary.errors.max-outage};
     * {@code 0s} for not at all.
     */
    String maxOutage() default "";

    // Running apart

    /** Runs the chain that starts with this step in a Streams client of its own, with the application id {@code <app>.<name>}. */
    String pipeline() default "";
}
