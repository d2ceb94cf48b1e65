package io.tributary.function;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a {@code Function<V, ?>} bean a step that passes the first record of each id that the bean gives, and drops the rest.
 * A record whose id is null passes.
 *
 * <p>Text attributes take {@code ${placeholders}}. Each can be overridden under {@code tributary.deduplicates.<bean-name>}.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface Deduplicate {

    /** The source topic, or several with commas between them. */
    String from() default "";

    /** The bean name of the step or {@code KStream} whose results this one takes. Set this or {@link #from}. */
    String after() default "";

    /** For how long an id is remembered from its first record on, by the wall clock, such as {@code 24h}. It must be set. */
    String within() default "";

    /**
     * Whether ids are compared among all records, at the cost of a repartition and of each key's order. Otherwise they are
     * compared among the records with the same key, or among all that have none.
     */
    boolean acrossKeys() default false;

    /** The output topic. Optional if another step or {@code Steps.output} consumes the records. */
    String to() default "";

    /** Runs the chain that starts with this step in a Streams client of its own, with the application id {@code <app>.<name>}. */
    String pipeline() default "";
}
