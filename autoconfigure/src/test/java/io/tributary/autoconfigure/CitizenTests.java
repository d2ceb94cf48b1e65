package io.tributary.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tributary.hook.internal.Hooks;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.join.GlobalJoin;
import io.tributary.join.internal.JoinStep;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.table.GlobalTables;
import io.tributary.table.internal.DslJoins;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Logs;
import io.tributary.testing.Shop;
import io.tributary.topology.Steps;
import io.tributary.topology.internal.StepWiring;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;

class CitizenTests {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "TRIBUTARY_JOINS_WITHCUSTOMER_WAIT_FOR",
                "TRIBUTARY_JOINS_WITH_CUSTOMER_WAITFOR",
                "TRIBUTARY_JOINS_WITHCUSTOMER_WAITFOR",
                "TRIBUTARY_JOINS_WITH_CUSTOMER_WAIT_FOR"
            })
    void everySpellingOfAVariableThatIsAcceptedApplies(String name) {
        try (App app = withVariables(
                        App.offline(Shop.class),
                        Map.of(
                                name,
                                "5s",
                                "TRIBUTARY_JOINS_WITHCUSTOMER_PIPE_LINE",
                                "my-own",
                                "TRIBUTARY_PIPELINES_MY_OWN_PROPERTIES_POLL_MS",
                                "7",
                                "TRIBUTARY_JOINS_WITHCUSTOMER_MAPPED_KEY",
                                "note",
                                "TRIBUTARY_TOPICS_APP_CUSTOMERS_TABLE_CACHESIZE",
                                "9"))
                .with("tributary.joins.with-customer.wait-for=1s")
                .start()) {
            JoinStep join = (JoinStep)
                    app.bean(StepWiring.class).nodes().get(0).planned().step();

            assertThat(List.of(join.settings().waitFor(), join.settings().mappedKey()))
                    .containsExactly(Duration.ofSeconds(5), "note");
            assertThat(app.bean(PipelineConfigs.class).of("my-own").values()).containsEntry("poll.ms", 7L);
            assertThat(TopicSettings.of(app.bean(Settings.class), "app-customers")
                            .table()
                            .cacheSize())
                    .isEqualTo(9);
        }
    }

    @Test
    void aStrayPropertyOnlyWarnsUnlessItIsInOneOfTheGroups() {
        try (Logs logs = new Logs("io.tributary.internal.settings");
                App app = withVariables(App.offline(Shop.class), Map.of("TRIBUTARY_HOME", "x"))
                        .initializing(context -> context.getEnvironment()
                                .getPropertySources()
                                .replace(
                                        "systemProperties",
                                        new MapPropertySource("systemProperties", Map.of("tributary.version", "1"))))) {
            app.start();
            assertThat(logs.containing("Ignoring"))
                    .anyMatch(line -> line.contains("tributary.version"))
                    .anyMatch(line -> line.contains("tributary.home"));
        }
        assertThat(withVariables(App.offline(Shop.class), Map.of("TRIBUTARY_JOINS_NOBODY_TO", "x"))
                        .failure())
                .contains("matches no bean");
    }

    @Test
    void stepsCanBeUsedInTheConstructorOfTheirOwnClassWhichIsSetUpBeforeStreamsInAnyPhase() {
        try (Driver driver = App.offline(Own.class)
                .withBean((StreamsBuilderFactoryBeanConfigurer) factory -> factory.setPhase(-5))
                .drive()) {
            driver.send("table", "k", "row").send("in", "k", "v");

            assertThat(driver.pairs("out"))
                    .as("a mapper for any key is given the key")
                    .containsExactly("k=row");
            assertThat(driver.app().bean(Hooks.class).getPhase()).isLessThan(-5);
            assertThat(driver.app().bean(DslJoins.class).stats()).containsOnlyKeys("mine");
        }
    }

    @Test
    void olderVersionsAreNamed() {
        assertThatThrownBy(() -> VersionCheck.check("4.1.3", "4.4.0", null))
                .hasMessageContainingAll("needs Spring Boot 4.2", "has Spring Boot 4.1.3");
        assertThatThrownBy(() -> VersionCheck.check("4.2.0", "4.4.0", "3.9.1"))
                .hasMessageContaining("kafka-streams 3.9.1");
        VersionCheck.check("4.10.0", "5.0.0", null);
        try (Logs logs = new Logs(VersionCheck.class.getName())) {
            Stream.of("4.4.9", "4.5.0", "5.0.1").forEach(streams -> VersionCheck.check("4.2.0", "4.4.0", streams));
            assertThat(logs.containing("is tested with Kafka Streams 4.4"))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("4.5.0"),
                            line -> assertThat(line).contains("5.0.1"));
        }
    }

    private static App withVariables(App app, Map<String, Object> variables) {
        return app.initializing(context -> context.getEnvironment()
                .getPropertySources()
                .replace("systemEnvironment", new SystemEnvironmentPropertySource("systemEnvironment", variables)));
    }

    static class Own {
        Own(Steps steps, GlobalTables tables) {
            tables.table("table", String.class, String.class)
                    .join(
                            steps.source("other", String.class, String.class),
                            (key, value) -> key,
                            (key, mapped, value, row) -> row,
                            Named.as("mine"));
        }

        @Bean
        KeyValueMapper<Object, String, String> sameKey() {
            return (key, value) -> String.valueOf(key);
        }

        @Bean
        @GlobalJoin(from = "in", table = "table", keyMapper = "sameKey", to = "out")
        ValueJoiner<String, String, String> join() {
            return (value, row) -> row;
        }
    }
}
