package io.tributary.aggregate;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a {@link TableAggregator} bean a step that totals events by group: all of them, those in each {@link #window}, or those of
 * the {@link #last} while. Each group has its own time, so no event is dropped because another came first.
 *
 * <p>Text attributes take {@code ${placeholders}}. Each can be overridden under {@code tributary.aggregates.<bean-name>}.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface EventAggregate {

    /** The topic of events, or several with commas between them. */
    String from() default "";

    /** The bean name of the step or {@code KStream} whose results are the events. Set this or {@link #from}. */
    String after() default "";

    /** A null-safe property path from an event to its group. An event with a null group is dropped. Set this or {@link #groupMapper}. */
    String groupBy() default "";

    /** The name of a {@code KeyValueMapper} bean that gives an event's group. */
    String groupMapper() default "";

    /** The topic of totals, keyed by group. Optional if another step or {@code Steps.output} consumes them. */
    String to() default "";

    /** Publishes a {@link WindowTotal} for each period of this length, such as {@code 1h}. It must divide a day, or be whole days. */
    String window() default "";

    /** Publishes the total of this time up to the group's newest event, such as {@code 10m}. Older events are subtracted, also on an idle topic. */
    String last() default "";

    /** A property path from an event to its time; by default the record's timestamp. A {@code long} counts milliseconds. */
    String at() default "";

    /** The time zone in which windows begin, and in which a local time is; UTC by default. */
    String zone() default "";

    /** For how long after its last event a window that has ended is kept, by the wall clock; one day by default. A later event is a dead letter. */
    String keep() default "";

    /** Which totals are published. */
    Emit emit() default Emit.EACH;

    /** How long {@link Emit#FINAL} waits after a window's end; by default not at all. */
    String grace() default "";

    /** The wall-clock interval for {@link Emit#LATEST}; one second by default. */
    String interval() default "";

    /** How long to hold records while a dependency is down, such as {@code 10m}. By default {@code tributary.errors.max-outage}; {@code 0s} for not at all. */
    String maxOutage() default "";

    /** Runs the chain that starts with this step in a Streams client of its own, with the application id {@code <app>.<name>}. */
    String pipeline() default "";
}
