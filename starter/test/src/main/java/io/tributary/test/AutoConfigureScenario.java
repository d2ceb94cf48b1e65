package io.tributary.test;

import io.tributary.test.internal.ScenarioAutoConfiguration;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/** Offers a {@link Scenario} in a {@code @SpringBootTest} of the whole application. {@link TributaryTest} includes it. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration(ScenarioAutoConfiguration.class)
public @interface AutoConfigureScenario {}
