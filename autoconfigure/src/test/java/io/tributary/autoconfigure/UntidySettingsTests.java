package io.tributary.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.join.OnMiss;
import io.tributary.join.internal.JoinStep;
import io.tributary.testing.App;
import io.tributary.testing.Shop;
import io.tributary.topology.internal.StepWiring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class UntidySettingsTests {

    private static final String CLEAN = """
            tributary:
              joins:
                with-customer:
                  wait-for: 5s
                  on-miss: drop
                  to: out
            """;

    static Stream<String> variants() {
        return Stream.of(
                CLEAN,
                "\uFEFF" + CLEAN,
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("with-customer", "withCustomer")
                        .replace("wait-for", "WAIT_FOR")
                        .replace("drop", "Drop"),
                CLEAN.replace("5s", "PT5S").replace("out", "' out '"),
                CLEAN.replace("5s", "5000"),
                CLEAN.replace("5s", "5S") + "  errors:\n");
    }

    @ParameterizedTest
    @MethodSource("variants")
    void untidyYamlMeansWhatCleanYamlDoes(String yaml, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("application.yml"), yaml);
        try (App app = App.offline(Shop.class)
                .with("spring.config.location=" + file.toUri())
                .start()) {
            JoinStep join = (JoinStep)
                    app.bean(StepWiring.class).nodes().get(0).planned().step();

            assertThat(List.of(
                            join.settings().waitFor(),
                            join.settings().onMiss(),
                            join.spec().to()))
                    .containsExactly(Duration.ofSeconds(5), OnMiss.DROP, "out");
        }
    }
}
