package io.tributary.failure;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Service;
import java.time.Duration;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;

class RetryTests {

    private final Service service = new Service();

    @ParameterizedTest
    @CsvSource({
        "mapper,concurrency=2",
        "joiner,concurrency=2",
        "newKey,concurrency=2",
        "mapper,max-outage=1m",
        "joiner,max-outage=1m",
        "mapper,wait-for=1s",
        "newKey,wait-for=1s"
    })
    void aStepThatCanHoldARecordLetsOtherKeysGoOnDuringThePause(String failing, String holding) {
        try (Driver driver = join(holding, "retry.max-retries=1", "retry.delay=1h", "retry.max-delay=1h")
                .drive()) {
            driver.send("rows", "row", "r")
                    .send("in", "a", failing)
                    .send("in", "a", "behind")
                    .send("in", "b", "free");

            assertThat(driver.await("out", 1)).extracting(Message::value).containsExactly("free");
            eventually(() -> {
                driver.advance(Duration.ofHours(1));
                assertThat(service.count("once")).isEqualTo(2);
            });
            assertThat(driver.await("out", 2)).extracting(Message::value).containsExactly(failing, "behind");
            assertThat(driver.deadLetters()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mapper", "joiner", "newKey"})
    void anyOtherStepRetriesInPlace(String failing) {
        try (Driver driver = join("retry.max-retries=1", "retry.delay=1ms").drive()) {
            driver.send("rows", "row", "r").send("in", "a", failing).send("in", "b", "next");

            assertThat(driver.read("out")).extracting(Message::value).containsExactly(failing, "next");
        }
    }

    @Test
    void soDoesOneWhoseRecordIsTooLargeToHold() {
        try (Driver driver = App.offline(Service.Step.class)
                .withBean(service)
                .step("max-outage=1m", "retry.max-retries=1")
                .drive()) {
            driver.send("app-in", "k", "once", "padding", "x".repeat(600_000));

            assertThat(driver.pairs("app-out")).containsExactly("k=once");
        }
    }

    private App join(String... settings) {
        return App.offline(Join.class)
                .withBean(service)
                .with(Stream.of(settings)
                        .map(setting -> "tributary.joins.join." + setting)
                        .toArray(String[]::new));
    }

    /** Each part of the step fails once for the record that has its name. */
    record Join(Service service) {
        @Bean
        KeyValueMapper<String, String, String> mapper() {
            return (key, text) -> part("mapper", text, "row");
        }

        @Bean
        KeyValueMapper<String, String, String> newKey() {
            return (key, text) -> part("newKey", text, key);
        }

        @Bean
        @GlobalJoin(from = "in", table = "rows", keyMapper = "mapper", newKeyMapper = "newKey", to = "out")
        ValueJoiner<String, String, String> join() {
            return (text, row) -> part("joiner", text, text);
        }

        private String part(String name, String text, String result) {
            service.call(text.equals(name) ? "once" : "fine");
            return result;
        }
    }
}
