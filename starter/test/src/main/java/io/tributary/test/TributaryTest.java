package io.tributary.test;

import io.tributary.autoconfigure.TributaryAutoConfiguration;
import io.tributary.autoconfigure.TributaryCommandAutoConfiguration;
import io.tributary.autoconfigure.TributaryStreamsAutoConfiguration;
import io.tributary.test.internal.SliceBootstrapper;
import io.tributary.test.internal.StepsOnlyFilter;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.context.ConfigurationPropertiesAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.test.autoconfigure.OverrideAutoConfiguration;
import org.springframework.boot.test.context.filter.annotation.TypeExcludeFilters;
import org.springframework.test.context.BootstrapWith;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/**
 * A test slice that starts an application's steps and offers a {@link Scenario}. It needs no broker and opens no socket, unless
 * the test also has {@code @EmbeddedKafka}. Supply whatever else the steps need with {@code @MockitoBean} or {@code @Import}.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@BootstrapWith(SliceBootstrapper.class)
@ExtendWith(SpringExtension.class)
@OverrideAutoConfiguration(enabled = false)
@TypeExcludeFilters(StepsOnlyFilter.class)
@ImportAutoConfiguration({
    TributaryAutoConfiguration.class,
    TributaryStreamsAutoConfiguration.class,
    TributaryCommandAutoConfiguration.class,
    KafkaAutoConfiguration.class,
    JacksonAutoConfiguration.class,
    ApplicationAvailabilityAutoConfiguration.class,
    PropertyPlaceholderAutoConfiguration.class,
    ConfigurationPropertiesAutoConfiguration.class
})
@AutoConfigureScenario
public @interface TributaryTest {
    /** The classes that declare the steps. By default, those components of the application that are or declare a step, a serde, a key mapper or a hook. */
    Class<?>[] value() default {};

    /** Settings, as {@code key=value}. */
    String[] properties() default {};
}
