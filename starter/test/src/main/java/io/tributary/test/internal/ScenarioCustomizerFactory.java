package io.tributary.test.internal;

import io.tributary.test.AutoConfigureScenario;
import io.tributary.test.Scenario;
import io.tributary.test.TributaryTest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.function.ThrowingSupplier;

/** Gives a test with a {@link Scenario} the settings that it would otherwise have to write. */
final class ScenarioCustomizerFactory implements ContextCustomizerFactory {
    static final String ON_BROKER = "tributary-test.on-broker";
    static final String SOME_STEPS = "tributary-test.some-steps";

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> test, List<ContextConfigurationAttributes> attributes) {
        return !TestContextAnnotationUtils.hasAnnotation(test, AutoConfigureScenario.class)
                ? null
                : new Customizer(
                        TestContextAnnotationUtils.hasAnnotation(test, EmbeddedKafka.class),
                        TestContextAnnotationUtils.hasAnnotation(test, TributaryTest.class));
    }

    private record Customizer(boolean onBroker, boolean isSlice) implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration merged) {
            Path state = ThrowingSupplier.of(() -> Files.createTempDirectory("tributary-test"))
                    .get();
            SpringApplication.getShutdownHandlers().add(() -> FileSystemUtils.deleteRecursively(state.toFile()));
            Map<String, Object> forced = new HashMap<>(Map.of(
                    ON_BROKER,
                    onBroker,
                    SOME_STEPS,
                    isSlice,
                    "spring.kafka.streams.state-dir",
                    state.toString(),
                    "spring.kafka.streams.auto-startup",
                    onBroker));
            forced.putAll(
                    onBroker
                            ? Map.of(
                                    "tributary.create-topics",
                                    "all",
                                    "spring.kafka.streams.properties.commit.interval.ms",
                                    "50",
                                    "spring.kafka.consumer.isolation-level",
                                    "read-committed")
                            : Map.of(
                                    // So that a future which never completes gives its place up while a test still
                                    // waits.
                                    "tributary.health.stall-limit",
                                    "2s",
                                    "tributary.startup-timeout",
                                    "1ms",
                                    "spring.kafka.admin.auto-create",
                                    "false",
                                    "spring.kafka.listener.auto-startup",
                                    "false"));
            context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("tributaryTest", forced));
            context.getEnvironment()
                    .getPropertySources()
                    .addLast(new MapPropertySource("tributaryTestDefaults", Map.of("spring.application.name", "test")));
        }
    }
}
