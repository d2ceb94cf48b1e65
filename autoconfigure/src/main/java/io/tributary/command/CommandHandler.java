package io.tributary.command;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a {@link CommandFunction} or {@link StatefulCommandFunction} bean the one handler of a command topic.
 *
 * <p>A command's identity is its handler, its key and its {@link CommandHeaders#COMMAND_ID}. Seen again within the
 * deduplication window, it gets the stored response or rejection and has no second effect. Failures are not stored. A
 * command without a key is rejected; one without a usable reply address still runs.
 *
 * <p>Attributes take {@code ${placeholders}}. Each can be overridden under {@code tributary.command-handlers.<bean-name>}.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface CommandHandler {

    /** The command topic. */
    String from() default "";

    /** The topic for events. Leave it out if the event type is {@code Void}, or if only steps {@code after} this one take them. */
    String events() default "";

    /** A topic on which a handler with state publishes each state, with a {@link CommandHeaders#VERSION} header. */
    String states() default "";

    /** The topics other than its own that a handler with state may {@link StatefulCommandContext#send send} commands to. */
    String[] sends() default {};

    /** How long a command id is remembered, by the server's clock; one hour by default, and {@code 0s} for not at all. */
    String deduplicationWindow() default "";

    /**
     * How long to hold records while a dependency is down, such as {@code 10m}. By default {@code tributary.errors.max-outage};
     * {@code 0s} for not at all.
     */
    String maxOutage() default "";

    /** Runs the chain that starts with this step in a Streams client of its own, with the application id {@code <app>.<name>}. */
    String pipeline() default "";
}
