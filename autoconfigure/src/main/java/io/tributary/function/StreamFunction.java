package io.tributary.function;

import io.tributary.topology.OnDelete;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a {@code Function<V, R>} or {@code BiFunction<K, V, R>} bean a step. A null or
 * empty {@code Optional} result filters the record. A {@code Predicate} or {@code BiPredicate} is a filter, and a
 * {@code Consumer} or {@code BiConsumer} is a sink, which has no results. Only a sink can be called with a null value; see
 * {@link OnDelete}.
 *
 * <p>A {@code Function<Record<K, V>, Record<K, R>>}, on Kafka's {@code Record}, can also read and set the headers and
 * the timestamp, and return a tombstone as a record with a null value. Changing the key there fails the record; use {@link #newKey}.
 *
 * <p>Attributes take {@code ${placeholders}}. Each can be overridden under {@code tributary.functions.<bean-name>}.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface StreamFunction {

    /** The source topic. Set this or {@link #after}. */
    String from() default "";

    /** The bean name of the step whose results this step takes. */
    String after() default "";

    /** The output topic. Optional if another step or {@code Steps.output} consumes the results. */
    String to() default "";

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

    /**
     * Makes the step a view of its input rows. It keeps them, notes each lookup in a table that is made for one on the calling
     * thread, and runs again when the answer changes. A result equal to the last one is not written again.
     */
    boolean follow() default false;

    /** With {@link #follow}: holds a key's result until its inputs have been quiet this long, and for at most ten times that. */
    String settle() default "";

    /**
     * The most records in one call, which is made off the stream thread. The bean is then a {@code Consumer<List<V>>}, a
     * {@code Consumer<Map<K, @Nullable V>>} with the latest value of each key and null for a delete, or a
     * {@code Function<List<V>, List<R>>} with a result for each value in order. A call that fails is split until the bad records are alone.
     */
    int batch() default 0;

    /** How long a {@link #batch} waits to fill. By default {@code 50ms}. */
    String linger() default "";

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

    /** Runs the chain that starts with this step in a Streams client of its own, with the application id {@code <app>.<name>}. */
    String pipeline() default "";
}
