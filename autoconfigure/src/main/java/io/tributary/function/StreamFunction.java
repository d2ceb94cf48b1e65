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
}
