package io.tributary.function;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a {@code Function<V, R>} or {@code BiFunction<K, V, R>} bean a step. It never sees a null value: such a record
 * is dropped and counted. A null result filters the record.
 *
 * <p>A {@code Function<Record<K, V>, Record<K, R>>}, on Kafka's {@code Record}, can also read and set the headers and
 * the timestamp, and return a tombstone as a record with a null value. Changing the key fails the record.
 *
 * <p>Attributes take {@code ${placeholders}}. Each can be overridden under {@code tributary.functions.<bean-name>}.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface StreamFunction {

    /** The source topic. Set this or {@link #after}. */
    String from() default "";

    /** The bean name of the join or function whose results this step takes. */
    String after() default "";

    /** The output topic. Optional if another step or {@code Steps.output} consumes the results. */
    String to() default "";

    /**
     * How many calls may be in flight in one instance. Any number but 0 takes them off the stream thread. Records with one key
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
}
